package io.combline.hdfs.control;

import io.combline.core.spi.HourFlags;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SourceFolder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;

/**
 * Keeps each flag as the empty file {@code complete/<day>/<hour>/_SUCCESS}, in UTC. The next hour
 * is in the name of an empty file elsewhere, so that it outlasts the flags' deletion.
 */
final class HourFlagFiles implements HourFlags {
  private static final String FLAGS = "complete";
  private static final String NEXT = "next-flag-";
  private static final DateTimeFormatter DAY =
      DateTimeFormatter.ofPattern("uuuu-MM-dd").withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter HOUR =
      DateTimeFormatter.ofPattern("HH").withZone(ZoneOffset.UTC);

  private final SourceFolder folder;
  private final String marksFolder;

  HourFlagFiles(SourceFolder folder, String marksFolder) {
    this.folder = folder;
    this.marksFolder = marksFolder;
  }

  @Override
  public Optional<Instant> next() {
    return savedHours().stream().max(Instant::compareTo);
  }

  @Override
  public void saveNext(Instant hour) {
    folder.write(pathOfNext(hour), out -> {});
    savedHours().stream().filter(hour::isAfter).forEach(old -> folder.delete(pathOfNext(old)));
  }

  private List<Instant> savedHours() {
    return folder.names(marksFolder).stream()
        .filter(name -> name.matches(NEXT + "\\d{1,18}"))
        .map(name -> Instant.ofEpochMilli(Long.parseLong(name.substring(NEXT.length()))))
        .toList();
  }

  private String pathOfNext(Instant hour) {
    return marksFolder + "/" + NEXT + hour.toEpochMilli();
  }

  @Override
  public void put(Instant hour) {
    folder.write(
        String.join("/", FLAGS, DAY.format(hour), HOUR.format(hour), "_SUCCESS"), out -> {});
  }

  @Override
  public void deleteBefore(Instant time) {
    for (FileInfo day : folder.list(FLAGS)) {
      if (day.name().matches("\\d{4}-\\d\\d-\\d\\d")
          && day.name().compareTo(DAY.format(time)) < 0
          && folder.isUnchangedSince(FLAGS, day, time.toEpochMilli())) {
        folder.delete(FLAGS + "/" + day.name());
      }
    }
  }
}
