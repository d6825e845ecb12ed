package io.combline.hdfs.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The document {@code commits/<n>.json}.
 *
 * @param attempt with the commit's number, it names the pending folder
 * @param base the checkpoint that it builds on; its own number if it is one
 * @param files where the pending files, named 0, 1 and so on, belong
 * @param state in a checkpoint the whole state, else a merge patch of the one before
 */
public record Manifest(
    int format, long commit, String attempt, long base, List<StagedFile> files, ObjectNode state) {
  /** A checkpoint follows after this many commits at the latest, and in format 1 exactly. */
  public static final int CHECKPOINT_EVERY = 100;

  private static final Pattern STAGED =
      Pattern.compile("tables/(\\d+)/v(\\d+)/staging/segment=(\\d+)/(block-\\d+\\.csv)");

  /**
   * A staging file that a commit adds to a segment.
   *
   * @param file null in format 1, which names files without describing them
   */
  public record StagedFile(Folder segment, String name, @Nullable DataFile file) {
    public String path() {
      return segment.path() + "/" + name;
    }
  }

  public static Manifest checkpoint(String attempt, List<StagedFile> files, SourceState state) {
    return new Manifest(
        Document.FORMAT,
        state.commit(),
        attempt,
        state.commit(),
        files,
        StateParser.write(state, null));
  }

  public static Manifest patch(
      String attempt, List<StagedFile> files, long base, SourceState before, SourceState after) {
    return new Manifest(
        Document.FORMAT,
        after.commit(),
        attempt,
        base,
        files,
        MergePatch.difference(StateParser.write(before, after), StateParser.write(after, before)));
  }

  /** The bytes of the manifest of that state. */
  public byte[] write(SourceState described) {
    ObjectNode json = Document.object().put("commit", commit).put("attempt", attempt);
    json.put("seqno", described.seqno()).put("position", described.position().text());
    json.put("checkpoint", base == commit).put("base", base);
    json.set(
        "files",
        Document.array(
            files,
            staged ->
                FileSetParser.write(Objects.requireNonNull(staged.file()))
                    .put("path", staged.path())));
    return Document.write(json.set("state", state));
  }

  /** Empty if it is damaged, or is not that commit's. */
  public static Optional<Manifest> read(byte[] bytes, long commit, String path) {
    return Document.read(bytes, path, json -> parse(json, commit))
        .filter(found -> found.commit == commit);
  }

  private static Manifest parse(Members json, long commit) {
    if (!(json.get("state").node() instanceof ObjectNode state)) {
      throw new IllegalArgumentException("The state is no object");
    }
    int format = json.integer("format");
    return new Manifest(
        format,
        format == 1 ? commit : json.number("commit"),
        json.text("attempt"),
        format == 1 ? commit - (commit - 1) % CHECKPOINT_EVERY : json.number("base"),
        json.list(
            "files",
            file -> format == 1 ? staged(file.text(), null) : staged(file.text("path"), file)),
        state);
  }

  private static StagedFile staged(String path, @Nullable Members description) {
    Matcher parts = STAGED.matcher(path);
    if (!parts.matches()) {
      throw new IllegalArgumentException(path + " is no staging file");
    }
    return new StagedFile(
        Folder.segment(
            Long.parseLong(parts.group(1)),
            Integer.parseInt(parts.group(2)),
            Long.parseLong(parts.group(3))),
        parts.group(4),
        description == null ? null : FileSetParser.file(parts.group(4), description));
  }

  /**
   * The state after a checkpoint and the manifests that follow it; empty if they do not make one.
   */
  public static Optional<SourceState> replay(List<Manifest> manifests) {
    ObjectNode state = Document.object();
    manifests.forEach(manifest -> MergePatch.apply(manifest.state(), state));
    try {
      return Optional.of(StateParser.state(new Members(state)));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
