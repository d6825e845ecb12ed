package io.combline.sandbox;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An S3 server with one bucket. */
public final class Minio implements AutoCloseable {
  public static final String BUCKET = "lake";
  public static final String SECRET_KEY = "minio-secret-of-the-tests";
  private static final String ACCESS_KEY = "combline";

  private final int port = Ports.freeRange(2);
  private final ServerProcess process;

  Minio(Path home, Path folder) {
    try {
      Files.createDirectories(folder.resolve("data").resolve(BUCKET));
      process =
          ServerProcess.start(
              "MinIO",
              List.of(
                  "env",
                  "MINIO_UPDATE=off",
                  "MINIO_BROWSER=off",
                  "MINIO_CALLHOME_ENABLE=off",
                  "MINIO_ROOT_USER=" + ACCESS_KEY,
                  "MINIO_ROOT_PASSWORD=" + SECRET_KEY,
                  home.resolve("bin/minio").toString(),
                  "server",
                  "--quiet",
                  "--certs-dir=certs",
                  "--address=" + Ports.LOOPBACK + ":" + port,
                  "data"),
              folder,
              folder.resolve("server.log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    process.awaitReady(this::isReady);
  }

  private boolean isReady() {
    try {
      URI health = URI.create(endpoint(port) + "/minio/health/cluster");
      return ((HttpURLConnection) health.toURL().openConnection()).getResponseCode() == 200;
    } catch (IOException starting) {
      return false;
    }
  }

  public int port() {
    return port;
  }

  /**
   * Returns Hadoop's settings for the server, or for a relay to it. With static keys and a region,
   * a client asks no other host for them.
   */
  public static Map<String, String> settings(int port) {
    return Map.of(
        "fs.s3a.endpoint",
        endpoint(port),
        "fs.s3a.endpoint.region",
        "us-east-1",
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key",
        ACCESS_KEY,
        "fs.s3a.secret.key",
        SECRET_KEY);
  }

  private static String endpoint(int port) {
    return "http://" + Ports.LOOPBACK + ":" + port;
  }

  @Override
  public void close() {
    process.stop();
  }
}
