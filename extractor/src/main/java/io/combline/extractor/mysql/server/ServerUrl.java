package io.combline.extractor.mysql.server;

import io.combline.core.ComblineException;
import io.combline.core.jdbc.MySqlTls;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of a JDBC URL, in the spelling of either MySQL's or MariaDB's driver.
 *
 * @param database is empty if the URL names none
 * @param options has the options by their names in lower case, without dashes and underscores
 */
public record ServerUrl(String host, int port, String database, Map<String, String> options) {
  private static final Pattern SCHEME =
      Pattern.compile("\\s*jdbc:(mysql:thin|mysql|mariadb)://", Pattern.CASE_INSENSITIVE);
  private static final Pattern REST =
      Pattern.compile(
          "(?:(?<user>[^:@/?]*)(?::(?<password>[^@?]*))?@)?"
              + "(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>[^?;@=]*))?(?:\\?(?<options>.*))?");
  private static final int DEFAULT_PORT = 3306;
  private static final int MAX_PORT = 65_535;

  public static boolean accepts(String url) {
    return SCHEME.matcher(url).lookingAt();
  }

  /** Parses a URL. The errors never repeat it, since it may hold a password. */
  public static ServerUrl parse(String source, String url) {
    Matcher rest = REST.matcher(SCHEME.matcher(url).replaceFirst("").strip());
    if (!rest.matches()) {
      throw invalid(source, "it must name one host, then at most a port, a database and options");
    }
    int port = rest.group("port") == null ? DEFAULT_PORT : Integer.parseInt(rest.group("port"));
    if (port == 0 || port > MAX_PORT) {
      throw invalid(source, "its port is not between 1 and " + MAX_PORT);
    }
    Map<String, String> options = new HashMap<>();
    for (String part : List.of("user", "password")) {
      if (rest.group(part) != null) {
        options.put(part, MySqlTls.decode(rest.group(part)));
      }
    }
    Function<String, ComblineException> invalid = cause -> invalid(source, cause);
    for (String option : MySqlTls.split(Objects.requireNonNullElse(rest.group("options"), ""))) {
      MySqlTls.put(option, options, invalid);
    }
    options.put(
        "sslmode",
        MySqlTls.mode(options, url.toLowerCase(Locale.ROOT).contains("jdbc:mariadb:"), invalid));
    return new ServerUrl(
        Objects.requireNonNullElse(rest.group("host"), rest.group("ipv6")),
        port,
        MySqlTls.decode(Objects.requireNonNullElse(rest.group("database"), "")),
        Map.copyOf(options));
  }

  String tlsMode() {
    return options.getOrDefault("sslmode", MySqlTls.PREFER);
  }

  /** Says in words what a connection with TLS verifies. */
  public String verified() {
    return switch (tlsMode()) {
      case MySqlTls.VERIFY_FULL -> "the server's certificate and name";
      case MySqlTls.VERIFY_CA -> "the server's certificate";
      default -> "no certificate";
    };
  }

  static ComblineException invalid(String source, String cause) {
    return ComblineException.user(
        "Invalid url for source %s: %s.\nWrite it like jdbc:mysql://db1:3306/shop?sslMode=REQUIRED"
            .formatted(source, cause));
  }

  /** Returns only the host and port. */
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
