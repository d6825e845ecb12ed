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
 * The document {@code commits/<n>.json}, which makes one commit.
 *
 * @param attempt the random id of its writer, which with the commit's number names the pending
 *     folder
 * @param base the checkpoint that it builds on, or its own number if it is a checkpoint
 * @param files where the pending files, named 0, 1 and so on, belong
 * @param state in a checkpoint the whole state, else a merge patch of the one before
 */
public record Manifest(
    int format, long commit, String attempt, long base, List<StagedFile> files, ObjectNode state) {
  /** At least one commit in this many is a checkpoint. In format 1 it is exactly one. */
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

  /** Returns the manifest's bytes, given the state that it commits. */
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

  /** The result is empty if the manifest is damaged, or belongs to another commit. */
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
   * Applies a checkpoint and the patches after it. The result is empty if they make no valid state.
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
