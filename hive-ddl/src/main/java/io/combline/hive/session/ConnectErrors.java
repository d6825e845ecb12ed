package io.combline.hive.session;

import io.combline.core.ComblineException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Says why no session could be opened, and what to change. No message has a password. */
final class ConnectErrors {
  /** What to do about a failure that has some text. */
  private record Fix(Pattern symptom, String advice) {
    Fix(String symptom, String advice) {
      this(Pattern.compile(symptom), advice);
    }
  }

  private static final List<Fix> FIXES =
      List.of(
          new Fix(
              "GSS initiate|Unsupported mechanism|GSSException",
              "For Kerberos, set kerberos in the config and end hive.url with ;principal=hive/_HOST@REALM"),
          new Fix(
              "PKIX path",
              "Put the server's CA in a trust store, and add ;sslTrustStore=FILE;trustStorePassword=… to hive.url."),
          new Fix(
              "No (subject alternative|name matching)|doesn't match (any of the subject|common name)",
              "Name the host in hive.url as its certificate does."),
          new Fix(
              "unrecognized SSL message", "That port has no TLS. Remove ssl=true from hive.url."),
          // These are the first bytes of a TLS alert and of an HTTP response.
          new Fix("Invalid status 21\\b", "That port expects TLS. Add ;ssl=true to hive.url."),
          new Fix(
              "Invalid status 72\\b",
              "That port speaks HTTP. Add ;transportMode=http;httpPath=cliservice to hive.url."),
          new Fix(
              "HTTP Response code: 40[13]",
              "Check hive.user and hive.password, or for Kerberos the principal in hive.url."),
          new Fix(
              "HTTP Response code: 40[45]",
              "Check httpPath in hive.url. It is usually cliservice, or gateway/TOPOLOGY/hive on Knox."),
          new Fix("HTTP Response code: 50[234]", "Check that the gateway can reach a HiveServer2."),
          new Fix(
              "NoHttpResponseException|ClientProtocolException",
              "Check that this is HiveServer2's HTTP port, and whether hive.url needs ;ssl=true."));

  private static final String USUAL_FIX =
      "Check that HiveServer2 runs there, and the hive url, user and password.";

  private ConnectErrors() {}

  static ComblineException invalidUrl(HiveSettings settings) {
    return ComblineException.user(
        "Invalid Hive URL '" + settings + "'.\nWrite it like jdbc:hive2://host:10000/default");
  }

  static ComblineException activePassive(HiveSettings settings) {
    return ComblineException.user(
        "Cannot use the Hive URL '%s': Combline cannot find the active server of zooKeeperHA.\n"
                .formatted(settings)
            + "Use the cluster's URL with serviceDiscoveryMode=zooKeeper, or a gateway's.");
  }

  static ComblineException cannotConnect(HiveSettings settings, Throwable failure) {
    return failure instanceof IllegalArgumentException
        ? invalidUrl(settings)
        : failed(settings, HiveErrors.reason(settings, failure), fix(List.of(failure)));
  }

  static ComblineException noZooKeeper(HiveSettings settings, Throwable failure) {
    return failed(
        settings,
        "cannot read its servers from ZooKeeper: " + HiveErrors.reason(settings, failure),
        "Check that hive.url lists ZooKeeper's hosts and ports, and the zooKeeperSSLEnable options if it needs TLS.");
  }

  static ComblineException noneRegistered(HiveSettings settings, String namespace) {
    return failed(
        settings,
        "no HiveServer2 is registered under " + namespace + " in ZooKeeper",
        "Start one, or set zooKeeperNamespace in hive.url to Hive's hive.server2.zookeeper.namespace.");
  }

  /** The failures are by each server's address. */
  static ComblineException noneAnswers(HiveSettings settings, Map<String, Throwable> failures) {
    String reasons =
        failures.entrySet().stream()
            .map(one -> one.getKey() + ": " + HiveErrors.reason(settings, one.getValue()))
            .collect(Collectors.joining("; "));
    return failed(settings, "each server in ZooKeeper failed. " + reasons, fix(failures.values()));
  }

  private static String fix(Collection<Throwable> failures) {
    return FIXES.stream()
        .filter(fix -> failures.stream().anyMatch(one -> HiveErrors.mentions(one, fix.symptom())))
        .map(Fix::advice)
        .findFirst()
        .orElse(USUAL_FIX);
  }

  private static ComblineException failed(HiveSettings settings, String reason, String fix) {
    return ComblineException.outside(
        "Cannot connect to Hive at %s: %s\n%s".formatted(settings, reason, fix), null);
  }
}
