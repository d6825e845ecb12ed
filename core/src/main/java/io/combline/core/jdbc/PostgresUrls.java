package io.combline.core.jdbc;

import io.combline.core.ComblineException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps PostgreSQL's driver from silently ignoring a TLS option. */
public final class PostgresUrls {
  private static final String MODE = "sslmode";
  private static final String AUTHORITY = "sslrootcert";
  private static final String FACTORY = "sslfactory";

  /** These are the driver's own spellings, by their {@link #folded} names. */
  private static final Map<String, String> OPTIONS =
      Stream.of(
              "ssl",
              MODE,
              AUTHORITY,
              FACTORY,
              "sslfactoryarg",
              "sslcert",
              "sslkey",
              "sslpassword",
              "sslpasswordcallback",
              "sslhostnameverifier",
              "sslNegotiation",
              "sslResponseTimeout",
              "channelBinding",
              "gssEncMode")
          .collect(Collectors.toUnmodifiableMap(PostgresUrls::folded, name -> name));

  private static final Set<String> OPTIONAL_MODES = Set.of("disable", "allow", "prefer");
  private static final Set<String> VERIFYING_MODES = Set.of("verify-ca", "verify-full");

  /** This leaves out the driver's classLoaderStrategy, which has "ssL" in it by chance. */
  private static final Pattern ABOUT_TLS =
      Pattern.compile("(?i)(?<!cla)ssl|tls|^encrypt$|certificate");

  private static final Pattern WRONG_SEPARATOR =
      Pattern.compile("(?i)[;?,&\\s][\\w-]*(ssl|tls|channel.?binding|gssenc)[\\w-]*=");

  private PostgresUrls() {}

  /**
   * Gives the URL to connect with, in which each TLS option has the driver's spelling.
   *
   * @param owner the source or target, for the error
   * @throws ComblineException if the URL has a TLS option that cannot be honoured
   */
  public static String checked(String owner, String url) {
    String[] halves = url.split("\\?", 2);
    List<String> options = halves.length == 1 ? List.of() : List.of(halves[1].split("&", -1));
    if (Stream.concat(Stream.of(halves[0]), options.stream())
        .anyMatch(piece -> WRONG_SEPARATOR.matcher(piece).find())) {
      throw refusal(
          owner,
          "a TLS option follows a separator that the driver does not know",
          "Begin the options with ?, and put a plain & between them.");
    }
    List<String> kept = new ArrayList<>();
    Map<String, String> tls = new LinkedHashMap<>();
    // What follows an unescaped & in a password is read as an option, so no error may quote it.
    boolean afterPassword = false;
    for (String option : options) {
      String[] pair = option.split("=", 2);
      String name = OPTIONS.get(folded(pair[0]));
      String value = pair.length == 1 ? "" : pair[1];
      if (name == null && ABOUT_TLS.matcher(pair[0]).find()) {
        throw refusal(
            owner,
            afterPassword
                ? "its option after the password looks like one for TLS, but is not supported"
                : "the driver has no option " + pair[0],
            "Use sslmode, sslrootcert, sslcert and sslkey.");
      } else if (name == null) {
        kept.add(option);
      } else if (!tls.computeIfAbsent(name, unused -> value).equals(value)) {
        throw refusal(owner, "it gives " + name + " twice", "Keep one of them.");
      }
      afterPassword |= MySqlTls.isPassword(pair[0]);
    }
    if (tls.isEmpty()) {
      return url;
    }
    requireEffect(owner, tls, afterPassword);
    tls.forEach((name, value) -> kept.add(name + "=" + value));
    return halves[0] + "?" + String.join("&", kept);
  }

  /**
   * @param hasPassword whether an unknown value may be the tail of a password
   */
  private static void requireEffect(String owner, Map<String, String> tls, boolean hasPassword) {
    String ssl = tls.getOrDefault("ssl", "false").toLowerCase(Locale.ROOT);
    if (!Set.of("", "true", "false").contains(ssl)) {
      throw refusal(
          owner,
          "the driver takes " + (hasPassword ? "its value of ssl" : "ssl=" + ssl) + " for false",
          "Use sslmode instead.");
    }
    boolean wanted = !ssl.equals("false");
    String mode =
        tls.getOrDefault(MODE, wanted ? "verify-full" : "prefer").toLowerCase(Locale.ROOT);
    if (mode.equals("require") && tls.containsKey(AUTHORITY)) {
      // This is how psql reads the pair.
      mode = "verify-ca";
      tls.put(MODE, mode);
    }
    boolean verifies = VERIFYING_MODES.contains(mode);
    if (!verifies && !OPTIONAL_MODES.contains(mode) && !mode.equals("require")) {
      throw refusal(
          owner,
          hasPassword ? "there is no such sslmode" : "there is no sslmode " + mode,
          "Use disable, allow, prefer, require, verify-ca or verify-full.");
    }
    String factory = tls.getOrDefault(FACTORY, "");
    for (String name : tls.keySet()) {
      boolean ignored =
          switch (name) {
            case "ssl" -> wanted && OPTIONAL_MODES.contains(mode);
            case AUTHORITY -> !verifies;
            case "sslhostnameverifier" -> !mode.equals("verify-full");
            case "sslcert", "sslkey", FACTORY -> mode.equals("disable");
            default -> false;
          };
      if (ignored) {
        throw refusal(
            owner,
            "the driver ignores " + name + " while sslmode is " + mode,
            "Set sslmode=verify-full, or take " + name + " out.");
      }
    }
    if ((verifies && factory.endsWith(".NonValidatingFactory"))
        || (tls.containsKey(AUTHORITY) && factory.endsWith(".DefaultJavaSSLFactory"))) {
      throw refusal(
          owner,
          "its sslfactory does not verify the server as its other options ask",
          "Take sslfactory out.");
    }
  }

  private static String folded(String name) {
    return name.replaceAll("[-_.]", "").toLowerCase(Locale.ROOT);
  }

  private static ComblineException refusal(String owner, String cause, String fix) {
    return ComblineException.user("Invalid url for %s: %s.\n%s".formatted(owner, cause, fix));
  }
}
