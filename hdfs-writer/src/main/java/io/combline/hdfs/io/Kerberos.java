package io.combline.hdfs.io;

import io.combline.core.ComblineException;
import io.combline.core.util.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The process's Kerberos login, which the clients of HDFS, Hive and Oozie all use. */
public final class Kerberos implements AutoCloseable {
  static final String FIX =
      "Set kerberos.principal and kerberos.keytab in the config, or run kinit. HADOOP_CONF_DIR must name the cluster's settings.";

  private static final Logger LOG = LoggerFactory.getLogger(Kerberos.class);
  private static final long RENEWAL_CHECK_SECONDS = 2;

  /** The config's {@code kerberos} section. */
  public record Keytab(String principal, Path file) {}

  private final ScheduledExecutorService renewal =
      Executors.newSingleThreadScheduledExecutor(Threads.named("kerberos"));
  private boolean failing;

  private Kerberos() {}

  /**
   * Logs in, and renews the login until it is closed. Without a keytab, a secured cluster needs a
   * ticket from kinit.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The renewal reports its own failures.
  public static Kerberos logIn(Optional<Keytab> keytab) {
    Kerberos login = new Kerberos();
    if (keytab.isPresent()) {
      logIn(keytab.get());
      login.renewal.scheduleWithFixedDelay(
          login::renew, RENEWAL_CHECK_SECONDS, RENEWAL_CHECK_SECONDS, TimeUnit.SECONDS);
    } else if (isOn() && !current().hasKerberosCredentials()) {
      throw ComblineException.user(
          "Cannot log in: the cluster uses Kerberos, and there is no ticket, or it has expired.\n"
              + FIX);
    }
    return login;
  }

  private static void logIn(Keytab keytab) {
    if (!isOn()) {
      throw ComblineException.user(
          "Cannot log in with a keytab: hadoop.security.authentication is not kerberos.\n"
              + "Point HADOOP_CONF_DIR at the cluster's settings, or take kerberos out of the config.");
    }
    if (!Files.isReadable(keytab.file())) {
      throw ComblineException.user(
          "Cannot read the keytab %s.\nSet kerberos.keytab to a file that this user may read."
              .formatted(keytab.file()));
    }
    try {
      UserGroupInformation.loginUserFromKeytab(
          SecurityUtil.getServerPrincipal(keytab.principal(), ""), keytab.file().toString());
    } catch (IOException e) {
      String failure =
          "Cannot log in as %s with the keytab %s: ".formatted(keytab.principal(), keytab.file());
      Throwable root = StorageErrors.rootCause(e);
      if (root instanceof IOException) {
        throw ComblineException.outside(
            failure + "the KDC does not answer.\nCheck that it is up, and that krb5.conf names it.",
            e);
      }
      String cause = String.valueOf(root.getMessage()).strip();
      throw ComblineException.user(
          failure
              + (cause.contains("obtain password") ? "it has no key for that principal" : cause)
              + ".\nCompare kerberos.principal with `klist -k`, and make sure that the key is current.");
    }
  }

  /** Hadoop logs in again once four fifths of the ticket's life are over. */
  private void renew() {
    try {
      UserGroupInformation.getLoginUser().checkTGTAndReloginFromKeytab();
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("Cannot renew the Kerberos ticket; trying again. {}", e.getMessage());
      }
      failing = true;
    }
  }

  /** Whether Hadoop's settings ask for Kerberos. */
  public static boolean isOn() {
    try {
      return UserGroupInformation.isSecurityEnabled();
    } catch (IllegalArgumentException e) {
      throw ComblineException.user(
          "Cannot use Hadoop's security settings: %s\nCheck core-site.xml, and that krb5.conf has a default_realm."
              .formatted(e.getMessage()));
    }
  }

  /** The name of the user that the cluster takes us for. */
  public static String user() {
    return current().getShortUserName();
  }

  private static UserGroupInformation current() {
    try {
      return UserGroupInformation.getCurrentUser();
    } catch (IOException e) {
      throw ComblineException.user("Cannot log in: " + e.getMessage() + "\n" + FIX);
    }
  }

  @Override
  public void close() {
    renewal.shutdownNow();
  }
}
