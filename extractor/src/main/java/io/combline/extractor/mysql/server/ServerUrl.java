package io.combline.extractor.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.ComblineException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a JDBC URL says, in either driver's spelling.
 *
 * @param database empty if it names none
 * @param options by their names in lower case, without dashes and underscores
 */
public record ServerUrl(String host, int port, String database, Map<String, String> options) {
  private static final Pattern SCHEME =
      Pattern.compile("\\s*jdbc:(mysql:thin|mysql|mariadb)://", Pattern.CASE_INSENSITIVE);
  private static final Pattern REST =
      Pattern.compile(
          "(?:(?<user>[^:@/?]*)(?::(?<password>[^@?]*))?@)?"
              + "(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>[^?;@=]*))?(?:\\?(?<options>.*))?");
  private static final Pattern MISPLACED = Pattern.compile("[;?,\\s]([\\w.-]+)=");
  private static final int DEFAULT_PORT = 3306;
  private static final int MAX_PORT = 65_535;

  public static boolean accepts(String url) {
    return SCHEME.matcher(url).lookingAt();
  }

  /** Its errors never repeat the URL, which may hold a password. */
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
        options.put(part, decode(rest.group(part)));
      }
    }
    for (String option :
        Objects.requireNonNullElse(rest.group("options"), "").split("&(amp;)?", -1)) {
      put(source, option, options);
    }
    options.put(
        "sslmode",
        TlsOptions.mode(source, options, url.toLowerCase(Locale.ROOT).contains("jdbc:mariadb:")));
    return new ServerUrl(
        Objects.requireNonNullElse(rest.group("host"), rest.group("ipv6")),
        port,
        decode(Objects.requireNonNullElse(rest.group("database"), "")),
        Map.copyOf(options));
  }

  private static void put(String source, String option, Map<String, String> options) {
    if (MISPLACED.matcher(option).results().anyMatch(name -> TlsOptions.isTlsLike(name.group(1)))) {
      throw invalid(source, "one of its TLS options follows another separator than &");
    }
    String[] pair = option.split("=", 2);
    String value = pair.length == 1 ? "true" : decode(pair[1]);
    String earlier = options.put(TlsOptions.key(pair[0]), value);
    if (!TlsOptions.isTlsLike(pair[0])) {
      return;
    }
    // What follows an unescaped & in a password is read as a name.
    String name = options.containsKey("password") ? "after the password" : pair[0];
    if (!TlsOptions.isKnown(pair[0])) {
      throw invalid(source, "its option " + name + " looks like one for TLS, but is not supported");
    }
    if (earlier != null && !earlier.equalsIgnoreCase(value)) {
      throw invalid(source, "its option " + name + " is given twice, with different values");
    }
  }

  String tlsMode() {
    return options.getOrDefault("sslmode", TlsOptions.PREFER);
  }

  /** What a connection with TLS verifies, in words. */
  public String verified() {
    return switch (tlsMode()) {
      case TlsOptions.VERIFY_FULL -> "the server's certificate and name";
      case TlsOptions.VERIFY_CA -> "the server's certificate";
      default -> "no certificate";
    };
  }

  /** A plus sign, and a percent sign that starts no escape, stand for themselves. */
  private static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  static ComblineException invalid(String source, String cause) {
    return ComblineException.user(
        "Invalid url for source %s: %s.\nWrite it like jdbc:mysql://db1:3306/shop?sslMode=REQUIRED"
            .formatted(source, cause));
  }

  /** The host and port alone. */
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
