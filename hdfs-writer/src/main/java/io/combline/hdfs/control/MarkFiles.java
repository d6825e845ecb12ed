package io.combline.hdfs.control;

import com.fasterxml.jackson.databind.node.TextNode;
import io.combline.core.model.PublishedMark;
import io.combline.core.model.TargetMark;
import io.combline.core.spi.HourFlags;
import io.combline.core.spi.Marks;
import io.combline.core.spi.MergeFailures;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import io.combline.hdfs.format.TargetProgressParser;
import io.combline.hdfs.io.SourceFolder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Records how far Hive and the targets were last seen to be, under {@code published/} and {@code
 * targets/}. The published mark is the name of one empty file, {@code <commit>-<millis>}, so that
 * advancing it takes only a rename.
 */
public final class MarkFiles implements Marks {
  private static final String PUBLISHED = "published";
  private static final String REFUSALS = PUBLISHED + "/refused.json";
  private static final String TARGETS = "targets";
  private static final Pattern MARK_NAME = Pattern.compile("\\d{1,18}-\\d{1,18}");

  private final SourceFolder folder;

  public MarkFiles(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public PublishedMark published() {
    return newestFirst().stream().findFirst().orElse(PublishedMark.NONE);
  }

  @Override
  public void savePublished(PublishedMark mark) {
    List<PublishedMark> existing = newestFirst();
    if (existing.isEmpty()) {
      folder.write(path(mark), out -> {});
    } else if (existing.get(0).commit() <= mark.commit() && !existing.get(0).equals(mark)) {
      folder.moveIfAbsent(path(existing.get(0)), path(mark));
    }
    existing.stream().skip(1).forEach(older -> folder.delete(path(older)));
  }

  private List<PublishedMark> newestFirst() {
    return folder.names(PUBLISHED).stream()
        .filter(MARK_NAME.asMatchPredicate())
        .map(name -> name.split("-", 2))
        .map(parts -> new PublishedMark(Long.parseLong(parts[0]), Long.parseLong(parts[1])))
        .sorted(Comparator.comparingLong(PublishedMark::commit).reversed())
        .toList();
  }

  private static String path(PublishedMark mark) {
    return PUBLISHED + "/" + mark.commit() + "-" + mark.completeThroughMillis();
  }

  @Override
  public Map<Long, String> refusals() {
    return folder
        .document(REFUSALS, json -> json.map("causes", Long::valueOf, Members::text))
        .orElse(Map.of());
  }

  @Override
  public void saveRefusals(Map<Long, String> causes) {
    folder.delete(REFUSALS);
    if (!causes.isEmpty()) {
      folder.putIfAbsent(
          REFUSALS,
          Document.write(Document.object().set("causes", Document.map(causes, TextNode::new))));
    }
  }

  @Override
  public Optional<TargetMark> target(String name) {
    return targetMark(name).read(TargetProgressParser::mark);
  }

  @Override
  public void saveTarget(String name, TargetMark mark) {
    // A deposed owner's mark is out of date. The next owner would take the target for one that is
    // past its `keep`, and delete the changes that it needs.
    targetMark(name)
        .replaceUnless(
            TargetProgressParser.write(mark),
            stored ->
                TargetProgressParser.mark(stored).progress().commit() > mark.progress().commit());
  }

  @Override
  public void deleteTargetsExcept(List<String> names) {
    folder.names(TARGETS).stream()
        .filter(name -> !names.contains(name))
        .forEach(name -> folder.delete(folderOf(name)));
  }

  /** Returns the folder that is deleted when a target leaves the config. */
  public static String folderOf(String target) {
    return TARGETS + "/" + target;
  }

  private NewestDocument targetMark(String name) {
    return new NewestDocument(folder, folderOf(name));
  }

  @Override
  public MergeFailures mergeFailures() {
    return new MergeFailureFiles(folder);
  }

  @Override
  public HourFlags hourFlags() {
    return new HourFlagFiles(folder, PUBLISHED);
  }
}
