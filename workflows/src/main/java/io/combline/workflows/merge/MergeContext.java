package io.combline.workflows.merge;

import io.combline.core.spi.MergeCheck;
import io.combline.core.spi.Progress;
import io.combline.core.spi.TableMerger;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.settings.MergeSettings;
import java.time.Duration;
import java.util.Optional;

/**
 * Holds what the merges and history jobs of one source need.
 *
 * @param name the source's name
 * @param historyRetention empty to keep histories for ever
 */
public record MergeContext(
    String name,
    SourceFolder folder,
    HiveSettings hive,
    MergeSettings settings,
    Optional<Duration> historyRetention,
    MergeCheck check,
    TableMerger merger,
    Progress progress) {}
