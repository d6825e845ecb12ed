package io.combline.iceberg.catalog;

import io.combline.core.model.Password;
import io.combline.core.model.TargetSettings;
import io.combline.core.util.Secrets;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The settings of an Iceberg target.
 *
 * @param catalog Iceberg's catalog properties. Any of them may be a secret that a file holds
 * @param prefix starts the name of each namespace
 * @param format the version of Iceberg's table format
 * @param keepSnapshots how long a snapshot stays readable after the next has replaced it
 */
public record IcebergSettings(
    TargetSettings target,
    Map<String, Password> catalog,
    String prefix,
    int format,
    Duration keepSnapshots) {
  private static final Pattern SECRET_KEY =
      Pattern.compile("(?i).*(password|secret|token$|credential$|key$|header\\.).*");

  public IcebergSettings {
    catalog = Map.copyOf(catalog);
  }

  /** Returns a catalog property, or empty text if it is not set. */
  public String property(String key) {
    return catalog.getOrDefault(key, Password.NONE).value();
  }

  /** Returns {@code hive}, {@code rest}, {@code jdbc} or {@code hadoop}. */
  public String catalogType() {
    return property("type").toLowerCase(Locale.ROOT);
  }

  /** Returns the text with which the names of a source's namespaces begin. */
  public String ownerName(String source) {
    return prefix + source;
  }

  String hideSecretsIn(String message) {
    String uri = property("uri");
    String hidden = uri.isEmpty() ? message : Secrets.hideIn(message, uri, '&');
    for (Map.Entry<String, Password> property : catalog.entrySet()) {
      if (SECRET_KEY.matcher(property.getKey()).matches()) {
        hidden = property.getValue().hideIn(hidden);
      }
    }
    return hidden;
  }
}
