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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parts of a JDBC URL, in the spelling of either MySQL's or MariaDB's driver.
 *
 * @param addresses has one or more, in the order of the URL
 * @param database is empty if the URL names none
 * @param options has the options by their names in lower case, without dashes and underscores
 */
public record ServerUrl(List<Address> addresses, String database, Map<String, String> options) {
  /** One host of a URL. */
  public record Address(String host, int port) {
    @Override
    public String toString() {
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  /** The drivers' modes for several hosts are all taken alike, since only one log can be read. */
  private static final Pattern SCHEME =
      Pattern.compile(
          "\\s*jdbc:(mysql:thin|mysql|mariadb)(:(sequential|replication|failover|load-?balance|aurora))?://",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern REST =
      Pattern.compile(
          "(?:(?<user>[^:@/?]*)(?::(?<password>[^@?]*))?@)?(?<hosts>[^/?;@]+)"
              + "(?:/(?<database>[^?;@=]*))?(?:\\?(?<options>.*))?");
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?<host>\\[[\\p{XDigit}:.]+]|[\\w.-]+)(?::(?<port>\\d{1,5}))?");

  /** Any other key might be one for TLS, and so must not be ignored. */
  private static final Pattern WITH_KEYS =
      Pattern.compile(
          "address=(?:\\((?:host=(?<host>\\[[\\p{XDigit}:.]+]|[\\w:.-]+)|port=(?<port>\\d{1,5})|type=\\w+|protocol=tcp)\\))+",
          Pattern.CASE_INSENSITIVE);

  private static final String SHAPE =
      "it must name hosts, each with at most a port, and then at most a database and options";
  private static final int DEFAULT_PORT = 3306;
  private static final int MAX_PORT = 65_535;

  public static boolean accepts(String url) {
    return SCHEME.matcher(url).lookingAt();
  }

  /** Parses a URL. The errors never repeat it, since it may hold a password. */
  public static ServerUrl parse(String source, String url) {
    Matcher rest = REST.matcher(SCHEME.matcher(url).replaceFirst("").strip());
    if (!rest.matches()) {
      throw invalid(source, SHAPE);
    }
    List<Address> addresses =
        Stream.of(rest.group("hosts").split(",", -1))
            .map(text -> address(source, text.strip()))
            .distinct()
            .toList();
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
        addresses,
        MySqlTls.decode(Objects.requireNonNullElse(rest.group("database"), "")),
        Map.copyOf(options));
  }

  private static Address address(String source, String text) {
    Matcher parts = (text.contains("=") ? WITH_KEYS : HOST_AND_PORT).matcher(text);
    if (!parts.matches() || parts.group("host") == null) {
      throw invalid(source, SHAPE);
    }
    int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
    if (port == 0 || port > MAX_PORT) {
      throw invalid(source, "its port is not between 1 and " + MAX_PORT);
    }
    return new Address(parts.group("host").replaceAll("[\\[\\]]", ""), port);
  }

  /** Returns a URL for each host, with the same database and options. */
  List<ServerUrl> eachHost() {
    return addresses.stream().map(one -> new ServerUrl(List.of(one), database, options)).toList();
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

  /** Returns only the hosts and ports. */
  @Override
  public String toString() {
    return addresses.stream().map(Address::toString).collect(Collectors.joining(","));
  }
}
