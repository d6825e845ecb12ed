package io.combline.warehouse.driver;

import io.combline.core.ComblineException;
import io.combline.core.jdbc.MySqlTls;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The URL of a target that speaks MySQL's protocol, and what it asks of TLS.
 *
 * @param text the URL as the driver gets it
 * @param tlsMode one of the modes of {@link MySqlTls}, or empty if the user's driver decides
 * @param tlsOptions the other TLS options, as the driver spells them
 */
record MySqlUrl(String text, String tlsMode, Properties tlsOptions) {
  private static final String KEY_RETRIEVAL = "allowPublicKeyRetrieval";

  /**
   * Rewrites a URL for MariaDB's driver, which would ignore the TLS options that it spells
   * otherwise.
   */
  static MySqlUrl forBuiltInDriver(String url, Function<String, ComblineException> invalid) {
    String[] halves =
        url.replaceFirst("^jdbc:(mysql|singlestore):", "jdbc:mariadb:").split("\\?", 2);
    List<String> given = halves.length == 1 ? List.of() : MySqlTls.split(halves[1]);
    Map<String, String> options = new HashMap<>();
    MySqlTls.requireNoneIn(halves[0], invalid);
    given.forEach(option -> MySqlTls.put(option, options, invalid));
    String others =
        given.stream().filter(option -> !isForTls(option)).collect(Collectors.joining("&"));
    Properties tlsOptions = MySqlTls.forDriver(options);
    if (!options.containsKey(MySqlTls.key(KEY_RETRIEVAL))) {
      tlsOptions.remove(KEY_RETRIEVAL);
    }
    return new MySqlUrl(
        halves[0] + (others.isEmpty() ? "" : "?" + others),
        MySqlTls.mode(options, true, invalid),
        tlsOptions);
  }

  /** SingleStore's and MariaDB's drivers use no TLS unless they are told to. */
  static MySqlUrl forUsersDriver(String url) {
    boolean silent = Stream.of(url.split("[?&]")).skip(1).noneMatch(MySqlUrl::isForTls);
    boolean prefers = silent && url.matches("jdbc:(singlestore|mariadb):.*");
    return new MySqlUrl(url, prefers ? MySqlTls.PREFER : "", new Properties());
  }

  private static boolean isForTls(String option) {
    return MySqlTls.isTlsLike(option.split("=", 2)[0]);
  }

  /** Leaves out the text, which may hold a password. */
  @Override
  public String toString() {
    return tlsMode;
  }
}
