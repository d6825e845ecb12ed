package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.ComblineException;
import io.combline.core.model.Password;
import io.combline.core.model.TargetSettings;
import io.combline.iceberg.IcebergDefinition;
import io.combline.iceberg.catalog.IcebergSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads the keys of an Iceberg catalog. */
final class IcebergTargetType implements TargetType {
  private static final Map<String, String> EXAMPLE_URIS =
      Map.of(
          "hive",
          "thrift://metastore:9083",
          "rest",
          "https://catalog:8181",
          "jdbc",
          "jdbc:postgresql://db/iceberg");
  private static final String EXAMPLE_WAREHOUSE = "hdfs://namenode:8020/lake";

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  public List<String> keys() {
    return List.of("catalog", "prefix", "format", "snapshots");
  }

  @Override
  public TargetDefinition read(Section target, TargetSettings settings, Path file) {
    return new IcebergDefinition(
        new IcebergSettings(
            settings,
            catalog(target.caseSensitiveSection("catalog")),
            target.parsed("prefix", TargetsReader::prefix).orElse(""),
            target.parsed("format", IcebergTargetType::format).orElse(2),
            target
                .section("snapshots")
                .allow("keep")
                .parsed("keep", ConfigValues::positiveDuration)
                .orElse(Duration.ofHours(1))));
  }

  private static Map<String, Password> catalog(Section catalog) {
    String type = catalog.required("type", "hive").toLowerCase(Locale.ROOT);
    String exampleUri = EXAMPLE_URIS.get(type);
    if (exampleUri == null && !type.equals("hadoop")) {
      throw catalog.errorAt(
          "type",
          "'" + type + "' is not a type of catalog.",
          "The types are hive, rest, jdbc and hadoop.");
    }
    if (exampleUri != null
        && !catalog.required("uri", exampleUri).startsWith(exampleUri.substring(0, 4))) {
      throw catalog.errorAt(
          "uri", "the uri is not one of a " + type + " catalog.", "Write it like " + exampleUri);
    }
    if (type.equals("hadoop") || type.equals("jdbc")) {
      catalog.required("warehouse", EXAMPLE_WAREHOUSE);
    }
    // A REST server's warehouse is a name, and not a folder.
    if (!type.equals("rest")) {
      catalog.text("warehouse").ifPresent(folder -> requireUsable(catalog, type, folder));
    }
    for (String key : catalog.keys()) {
      if (key.startsWith("s3.")) {
        throw catalog.errorAt(
            key,
            key + " is for Iceberg's S3 client, and Combline uses Hadoop's.",
            "Remove it, and put fs.s3a.endpoint, fs.s3a.access.key and the like in HADOOP_CONF_DIR's core-site.xml.");
      }
    }
    Map<String, Password> properties = new HashMap<>();
    catalog
        .keys()
        .forEach(key -> catalog.password(key).ifPresent(value -> properties.put(key, value)));
    return properties;
  }

  private static void requireUsable(Section catalog, String type, String folder) {
    if (!folder.matches("[a-z][a-z0-9+.-]*:/.*")) {
      throw catalog.errorAt(
          "warehouse",
          "the warehouse '" + folder + "' names no file system.",
          "Write it like " + EXAMPLE_WAREHOUSE + " or file:///var/lib/lake");
    }
    if (type.equals("hadoop") && !folder.matches("(hdfs|viewfs|file):.*")) {
      throw catalog.errorAt(
          "warehouse",
          "a hadoop catalog commits by a rename, which is not atomic in '" + folder + "'.",
          "Put the warehouse on hdfs:// or file://, or use a hive, rest or jdbc catalog.");
    }
  }

  private static int format(String typed) {
    if (!typed.matches("[23]")) {
      throw ComblineException.user(
          "'%s' is not a format that Combline writes.\nUse 2 for position deletes, or 3 for deletion vectors."
              .formatted(typed));
    }
    return Integer.parseInt(typed);
  }
}
