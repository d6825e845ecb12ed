package io.combline.core.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.ComblineException;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Translates the TLS options of MySQL's and MariaDB's drivers into those of MariaDB's. A parameter
 * named {@code invalid} makes the exception to throw for a cause.
 */
public final class MySqlTls {
  public static final String DISABLE = "disable";
  public static final String PREFER = "prefer";
  public static final String TRUST = "trust";
  public static final String VERIFY_CA = "verify-ca";
  public static final String VERIFY_FULL = "verify-full";

  /** The modes are listed from the weakest to the strongest. */
  private static final List<String> MODES = List.of(DISABLE, PREFER, TRUST, VERIFY_CA, VERIFY_FULL);

  private static final Pattern TLS_LIKE =
      Pattern.compile("ssl|tls|cert|truststore|keystore|keypass|publickey|cipher|encrypt|secure");

  /** The options that choose the mode. */
  private static final Set<String> SWITCHES =
      Set.of(
          "sslmode",
          "ssl",
          "usessl",
          "requiressl",
          "verifyservercertificate",
          "sslverifyservercert",
          "trustservercertificate",
          "disablesslhostnameverification");

  /** Each list has the driver's name for an option, and then the option's other names. */
  private static final List<List<String>> NAMES =
      List.of(
          List.of("serverSslCert", "sslCa"),
          List.of("trustStore", "trustCertificateKeyStoreUrl"),
          List.of("trustStorePassword", "trustCertificateKeyStorePassword"),
          List.of("trustStoreType", "trustCertificateKeyStoreType"),
          List.of("keyStore", "clientCertificateKeyStoreUrl"),
          List.of("keyStorePassword", "clientCertificateKeyStorePassword"),
          List.of("keyStoreType", "clientCertificateKeyStoreType"),
          List.of("keyPassword"),
          List.of("fallbackToSystemKeyStore"),
          List.of("fallbackToSystemTrustStore"),
          List.of("enabledSslProtocolSuites", "tlsVersions", "tlsVersion", "enabledTLSProtocols"),
          List.of("enabledSslCipherSuites", "tlsCiphersuites"));

  private static final Pattern MISPLACED = Pattern.compile("[;?,\\s]([\\w.-]+)=");
  private static final String KEY_RETRIEVAL = "allowPublicKeyRetrieval";

  private MySqlTls() {}

  /** Returns the options in the part of a URL that follows its question mark. */
  public static List<String> split(String query) {
    return List.of(query.split("&(amp;)?", -1));
  }

  /** Throws if a piece of a URL hides a TLS option behind a separator that no driver knows. */
  public static void requireNoneIn(String piece, Function<String, ComblineException> invalid) {
    if (MISPLACED.matcher(piece).results().anyMatch(name -> isTlsLike(name.group(1)))) {
      throw invalid.apply("one of its TLS options follows another separator than &");
    }
  }

  /**
   * Adds one option under its {@link #key}, and throws if it is one for TLS that would be ignored.
   */
  public static void put(
      String option, Map<String, String> options, Function<String, ComblineException> invalid) {
    requireNoneIn(option, invalid);
    String[] pair = option.split("=", 2);
    String value = pair.length == 1 ? "true" : decode(pair[1]);
    boolean afterPassword = options.keySet().stream().anyMatch(MySqlTls::isPassword);
    String earlier = options.put(key(pair[0]), value);
    if (!isTlsLike(pair[0])) {
      return;
    }
    // What follows an unescaped & in a password is read as a name, so the error must not quote it.
    String name = afterPassword ? "after the password" : pair[0];
    if (!isKnown(pair[0])) {
      throw invalid.apply("its option " + name + " looks like one for TLS, but is not supported");
    }
    if (earlier != null && !earlier.equalsIgnoreCase(value)) {
      throw invalid.apply("its option " + name + " is given twice, with different values");
    }
  }

  /** A plus sign, and a percent sign that starts no escape, stand for themselves. */
  public static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  public static boolean isLackedByServer(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains("ssl not enabled in the server");
  }

  /** Returns an option's name in lower case, without the separators that clients put in it. */
  public static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_.\\s]", "");
  }

  /** Whether a user could take an option of that name to protect the connection. */
  public static boolean isTlsLike(String name) {
    return TLS_LIKE.matcher(key(name)).find();
  }

  /** Whether an option has a password, which may be a key's or a store's. */
  static boolean isPassword(String name) {
    return key(name).contains("password");
  }

  private static boolean isKnown(String name) {
    return SWITCHES.contains(key(name))
        || key(name).equals(key(KEY_RETRIEVAL))
        || NAMES.stream().flatMap(Collection::stream).anyMatch(one -> key(one).equals(key(name)));
  }

  /**
   * Returns the mode that the options state, or a stronger one if another option needs that.
   *
   * @param mariaDbSpelling whether {@code useSSL=true} alone verifies the server, as it does in
   *     MariaDB's driver and does not in MySQL's
   */
  public static String mode(
      Map<String, String> options,
      boolean mariaDbSpelling,
      Function<String, ComblineException> invalid) {
    String stated =
        options.containsKey("sslmode")
            ? named(options.get("sslmode"), invalid)
            : switched(options, mariaDbSpelling);
    String needed = needed(options);
    if (stated.equals(DISABLE) && !needed.equals(DISABLE)) {
      throw invalid.apply("one of its options turns TLS off, and another needs it");
    }
    return MODES.get(Math.max(MODES.indexOf(stated), MODES.indexOf(needed)));
  }

  private static String named(String mode, Function<String, ComblineException> invalid) {
    return switch (mode.toLowerCase(Locale.ROOT).replace('_', '-')) {
      case "disabled", DISABLE, "false" -> DISABLE;
      case "preferred" -> PREFER;
      case "required", TRUST -> TRUST;
      case VERIFY_CA -> VERIFY_CA;
      case "verify-identity", VERIFY_FULL, "true" -> VERIFY_FULL;
      default ->
          throw invalid.apply(
              "sslMode is none of DISABLED, PREFERRED, REQUIRED, VERIFY_CA and VERIFY_IDENTITY");
    };
  }

  private static String switched(Map<String, String> options, boolean mariaDbSpelling) {
    if (!isSwitchedOn(options)) {
      return (isOff(options, "usessl") || isOff(options, "ssl")) ? DISABLE : PREFER;
    }
    return (!mariaDbSpelling || isOn(options, "trustservercertificate"))
        ? TRUST
        : verifying(options);
  }

  private static String verifying(Map<String, String> options) {
    return isOn(options, "disablesslhostnameverification") ? VERIFY_CA : VERIFY_FULL;
  }

  /** Returns the weakest mode in which no option goes unused. */
  private static String needed(Map<String, String> options) {
    Properties given = forDriver(options);
    if (isOn(options, "sslverifyservercert") || isOff(options, "trustservercertificate")) {
      return verifying(options);
    }
    if (isOn(options, "verifyservercertificate")
        || given.containsKey("serverSslCert")
        || given.containsKey("trustStore")) {
      return VERIFY_CA;
    }
    return (given.containsKey("keyStore") || isSwitchedOn(options)) ? TRUST : DISABLE;
  }

  private static boolean isSwitchedOn(Map<String, String> options) {
    return isOn(options, "usessl") || isOn(options, "ssl") || isOn(options, "requiressl");
  }

  private static boolean isOn(Map<String, String> options, String name) {
    return options.containsKey(name) && !isOff(options, name);
  }

  private static boolean isOff(Map<String, String> options, String name) {
    return options.getOrDefault(name, "").matches("(?i)false|no|off|0");
  }

  public static Properties forDriver(Map<String, String> options) {
    Properties properties = new Properties();
    for (List<String> names : NAMES) {
      names.stream()
          .map(name -> options.get(key(name)))
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(value -> properties.setProperty(names.get(0), value));
    }
    properties.setProperty(KEY_RETRIEVAL, Boolean.toString(!isOff(options, key(KEY_RETRIEVAL))));
    return properties;
  }
}
