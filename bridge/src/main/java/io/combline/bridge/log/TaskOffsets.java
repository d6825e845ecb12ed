package io.combline.bridge.log;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** What Kafka Connect would give a task. Our connectors have one partition, and so one offset. */
record TaskOffsets(Map<String, String> configs, Map<String, ?> start)
    implements SourceTaskContext, OffsetStorageReader {
  @Override
  public OffsetStorageReader offsetStorageReader() {
    return this;
  }

  @Override
  public @Nullable PluginMetrics pluginMetrics() {
    return null;
  }

  @Override
  public <T> @Nullable Map<String, Object> offset(Map<String, T> partition) {

    return start.isEmpty() ? null : new HashMap<>(start);
  }

  @Override
  public <T> Map<Map<String, T>, Map<String, Object>> offsets(
      Collection<Map<String, T>> partitions) {
    Map<Map<String, T>, Map<String, Object>> offsets = new HashMap<>();
    partitions.forEach(partition -> offsets.put(partition, offset(partition)));
    return offsets;
  }
}
