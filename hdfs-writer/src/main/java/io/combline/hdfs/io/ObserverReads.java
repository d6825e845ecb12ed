package io.combline.hdfs.io;

import io.combline.core.model.Finding;
import java.net.URI;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * Keeps HDFS clients from reading the past. An Observer NameNode follows the active one with a
 * delay, so a client that reads from it may miss another client's files. A client that calls msync
 * before each read does not, since the Observer then waits until it has caught up.
 */
public final class ObserverReads {
  private static final String PROVIDER = "dfs.client.failover.proxy.provider.";
  private static final String MSYNC_PERIOD = "dfs.client.failover.observer.auto-msync-period.";

  /** This lets a Router send the reads of any client to an Observer, with no msync. */
  private static final String THROUGH_ROUTER = "dfs.client.rbf.observer.read.enable";

  private ObserverReads() {}

  /** Changes our own client's settings, for every nameservice. */
  static void makeCurrent(Configuration settings) {
    settings
        .getPropsWithPrefix(PROVIDER)
        .keySet()
        .forEach(nameservice -> settings.set(MSYNC_PERIOD + nameservice, "0"));
    settings.setBoolean(THROUGH_ROUTER, false);
  }

  /**
   * Returns a failure for each nameservice of the storage on which Hive could miss committed files.
   *
   * @param hive gives the value of one of Hive's settings, or empty text
   */
  public static List<Finding> checkHive(URI storage, UnaryOperator<String> hive) {
    Stream<String> nameservices =
        switch (String.valueOf(storage.getScheme())) {
          case "hdfs" -> Stream.ofNullable(storage.getAuthority());
          case "viewfs" -> Stream.of(hive.apply("dfs.nameservices").split(",")).map(String::strip);
          default -> Stream.empty();
        };
    return nameservices
        .map(nameservice -> nameservice.replaceFirst(":\\d+$", ""))
        .filter(nameservice -> nameservice.matches("[\\w.-]+"))
        .flatMap(nameservice -> checkHive(nameservice, hive))
        .toList();
  }

  private static Stream<Finding> checkHive(String nameservice, UnaryOperator<String> hive) {
    String change;
    if (hive.apply(PROVIDER + nameservice).contains("ObserverRead")) {
      if (hive.apply(MSYNC_PERIOD + nameservice).matches("0+ ?[a-z]*")) {
        return Stream.empty();
      }
      change = MSYNC_PERIOD + nameservice + "=0";
    } else if (hive.apply(THROUGH_ROUTER).equalsIgnoreCase("true")) {
      change = THROUGH_ROUTER + "=false";
    } else {
      return Stream.empty();
    }
    return Stream.of(
        Finding.failed(
            "Hive may read %s from an Observer NameNode that is behind, so a query could miss committed changes"
                .formatted(nameservice),
            "Set " + change + " in the hdfs-site.xml of Hive and of Tez, and restart HiveServer2"));
  }
}
