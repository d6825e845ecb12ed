package io.combline.extractor.mysql.server;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;

/** Translates the TLS options of MySQL's and MariaDB's drivers into the latter's. */
final class TlsOptions {
  static final String DISABLE = "disable";
  static final String PREFER = "prefer";
  static final String TRUST = "trust";
  static final String VERIFY_CA = "verify-ca";
  static final String VERIFY_FULL = "verify-full";

  /** From the weakest to the strongest. */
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

  /** The driver's name for an option, then its other names. */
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

  private static final String KEY_RETRIEVAL = "allowPublicKeyRetrieval";

  private TlsOptions() {}

  /** An option's name in lower case, without the separators that clients put in it. */
  static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_.\\s]", "");
  }

  /** Whether a user could take an option of that name to protect the connection. */
  static boolean isTlsLike(String name) {
    return TLS_LIKE.matcher(key(name)).find();
  }

  static boolean isKnown(String name) {
    return SWITCHES.contains(key(name))
        || key(name).equals(key(KEY_RETRIEVAL))
        || NAMES.stream().flatMap(Collection::stream).anyMatch(one -> key(one).equals(key(name)));
  }

  /**
   * The mode that the options state, or a stronger one if another of them needs that.
   *
   * @param mariaDbSpelling whether {@code useSSL=true} alone verifies the server, as it does in
   *     MariaDB's driver and does not in MySQL's
   */
  static String mode(String source, Map<String, String> options, boolean mariaDbSpelling) {
    String stated =
        options.containsKey("sslmode")
            ? named(source, options.get("sslmode"))
            : switched(options, mariaDbSpelling);
    String needed = needed(options);
    if (stated.equals(DISABLE) && !needed.equals(DISABLE)) {
      throw ServerUrl.invalid(source, "one of its options turns TLS off, and another needs it");
    }
    return MODES.get(Math.max(MODES.indexOf(stated), MODES.indexOf(needed)));
  }

  private static String named(String source, String mode) {
    return switch (mode.toLowerCase(Locale.ROOT).replace('_', '-')) {
      case "disabled", DISABLE, "false" -> DISABLE;
      case "preferred" -> PREFER;
      case "required", TRUST -> TRUST;
      case VERIFY_CA -> VERIFY_CA;
      case "verify-identity", VERIFY_FULL, "true" -> VERIFY_FULL;
      default ->
          throw ServerUrl.invalid(
              source,
              "sslMode is none of DISABLED, PREFERRED, REQUIRED, VERIFY_CA and VERIFY_IDENTITY");
    };
  }

  private static String switched(Map<String, String> options, boolean mariaDbSpelling) {
    if (!isOn(options, "usessl") && !isOn(options, "ssl") && !isOn(options, "requiressl")) {
      return (isOff(options, "usessl") || isOff(options, "ssl")) ? DISABLE : PREFER;
    }
    return (!mariaDbSpelling || isOn(options, "trustservercertificate"))
        ? TRUST
        : verifying(options);
  }

  private static String verifying(Map<String, String> options) {
    return isOn(options, "disablesslhostnameverification") ? VERIFY_CA : VERIFY_FULL;
  }

  /** The weakest mode in which no option goes unused. */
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
    return (given.containsKey("keyStore") || isOn(options, "requiressl")) ? TRUST : DISABLE;
  }

  private static boolean isOn(Map<String, String> options, String name) {
    return options.containsKey(name) && !isOff(options, name);
  }

  private static boolean isOff(Map<String, String> options, String name) {
    return options.getOrDefault(name, "").matches("(?i)false|no|off|0");
  }

  static Properties forDriver(Map<String, String> options) {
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
