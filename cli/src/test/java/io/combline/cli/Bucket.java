package io.combline.cli;

import io.combline.sandbox.Minio;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** MinIO's bucket, and the settings by which Hadoop's clients find it. */
final class Bucket {
  static final String URL = "s3a://" + Minio.BUCKET;
  private static final String SITE = "bucket-site.xml";

  // Commands that run in this JVM read their settings from the class path, as the launcher's do.
  static {
    System.setProperty("aws.disableEc2Metadata", "true");
    try {
      Path classes = Path.of(Bucket.class.getResource("/").toURI());
      String site = ProcessHandle.current().pid() + "-" + SITE;
      write(settings(TestServers.minio().port()), classes.resolve(site));
      classes.resolve(site).toFile().deleteOnExit();
      Configuration.addDefaultResource(site);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private Bucket() {}

  static String newFolder() {
    return "/tests/" + Project.uniqueName("storage");
  }

  /**
   * @param hiveUrl is empty for a project without Hive
   */
  static Project project(Path folder, String hiveUrl) throws IOException {
    Project project = new Project(folder, hiveUrl, URL, newFolder());
    useSettings(project, folder, settings(TestServers.minio().port()));
    return hiveUrl.isEmpty() ? project.set("hive", "none") : project;
  }

  /** Gives these settings to the commands that the project spawns. */
  static void useSettings(Project project, Path folder, Configuration settings) throws IOException {
    Path site = Files.createDirectories(folder.resolve("hadoop"));
    write(settings, site.resolve("core-site.xml"));
    project.environment.put("HADOOP_CONF_DIR", site.toString());
    project.environment.put("AWS_EC2_METADATA_DISABLED", "true");
  }

  static Configuration settings(int port) {
    Configuration settings = new Configuration(false);
    Minio.settings(port).forEach(settings::set);
    return settings;
  }

  /** Returns the paths of all objects below a folder. */
  static List<String> files(String folder) throws IOException {
    return Hdfs.files(FileSystem.get(URI.create(URL), new Configuration()), folder);
  }

  private static void write(Configuration settings, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.writeXml(out);
    }
  }
}
