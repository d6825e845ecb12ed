package io.combline.hive.session;

import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.hive.jdbc.Utils;
import org.apache.hive.jdbc.Utils.JdbcConnectionParams;

/**
 * A URL of the form {@code jdbc:hive2://hosts/database;options?settings#variables}. The driver
 * takes its options only from there, so this class edits them. It has no {@code toString}, since
 * options may be passwords.
 */
final class HiveUrl {
  private static final String PREFIX = "jdbc:hive2://";

  private final String text;
  private final JdbcConnectionParams parts;

  /** Throws {@link IllegalArgumentException} if the URL is malformed. */
  HiveUrl(String text) {
    // Without a host the driver would start a Hive of its own in this process.
    if (!text.matches("(?s)" + PREFIX + "[^/;?#].*")) {
      throw new IllegalArgumentException("no host");
    }
    this.text = text.replaceFirst("^(" + PREFIX + "[^/;?#]+)/?", "$1/");
    try {
      this.parts = Utils.extractURLComponents(this.text, new Properties());
    } catch (SQLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  String text() {
    return text;
  }

  JdbcConnectionParams parts() {
    return parts;
  }

  Optional<String> option(String name) {
    return Optional.ofNullable(parts.getSessionVars().get(name));
  }

  /** Hive before 0.14 had the transport among the settings, and the driver still accepts that. */
  boolean isHttp() {
    return Optional.ofNullable(parts.getHiveConfs().get("hive.server2.transport.mode"))
        .or(() -> option(JdbcConnectionParams.TRANSPORT_MODE))
        .filter("http"::equalsIgnoreCase)
        .isPresent();
  }

  HiveUrl at(String hostAndPort) {
    return new HiveUrl(PREFIX + hostAndPort + text.substring(text.indexOf('/', PREFIX.length())));
  }

  HiveUrl with(String name, Object value) {
    return withOptions(headWithout(name) + ";" + name + "=" + value);
  }

  HiveUrl withDefault(String name, Object value) {
    return option(name).isPresent() ? this : with(name, value);
  }

  HiveUrl without(String name) {
    return withOptions(headWithout(name));
  }

  private HiveUrl withOptions(String newHead) {
    return new HiveUrl(newHead + text.substring(head().length()));
  }

  private String headWithout(String name) {
    return head().replaceAll(";" + Pattern.quote(name) + "=[^;]*", "");
  }

  /** Returns the text up to the end of the options. */
  private String head() {
    return text.split("[?#]", 2)[0];
  }
}
