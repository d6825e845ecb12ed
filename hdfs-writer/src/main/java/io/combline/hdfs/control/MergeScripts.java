package io.combline.hdfs.control;

import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.MergePlanParser;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SourceFolder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * The queue of merges that the owner hands to Oozie, under {@code merges/}.
 *
 * <p>The owner writes a HiveQL script to {@code due/<slot>.<part>.hql}. An Oozie workflow claims it
 * by renaming it to {@code running/<slot>.<workflow>.hql}, and later moves it to {@code done/} or
 * {@code failed/}. The merge's plan stays in {@code plans/<part>.json}, for whichever owner finds
 * the result. Without its plan, a result is never used.
 */
public final class MergeScripts {
  /**
   * A workflow cannot list a folder, so each script's name starts with a slot of two hex digits,
   * and the workflow tries every slot.
   */
  public static final int SLOTS = 256;

  private static final String PLANS = "merges/plans";
  private static final Pattern NAME = Pattern.compile("([0-9a-f]{2})\\.(.+)\\.hql");
  private static final Pattern HEADER =
      Pattern.compile(
          "-- Writes tables/(\\d{1,18})/v(\\d{1,9})/base/part=(\\d{1,18}) to (\\d{1,18})\n");

  /** The folders of the queue, in the order that a script passes through them. */
  public enum Stage {
    DUE,
    RUNNING,
    DONE,
    FAILED;

    /** Returns the path within the source's folder. */
    public String path() {
      return "merges/" + name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A script as it was found.
   *
   * @param holder the id of the workflow that claimed it, or of its first part while it is due
   */
  public record Script(Stage stage, int slot, String holder, long part, long offeredAtMillis) {
    private String path(Stage at) {
      return MergeScripts.path(at, slot, holder);
    }
  }

  private final SourceFolder folder;

  public MergeScripts(SourceFolder folder) {
    this.folder = folder;
  }

  public void offer(int slot, MergePlan plan, String script) {
    List<Folder> outputs = plan.outputs();
    folder.putIfAbsent(planPath(plan.newPart()), Document.write(MergePlanParser.write(plan)));
    folder.putIfAbsent(
        path(Stage.DUE, slot, Long.toString(plan.newPart())),
        "-- Writes %s to %d\n%s"
            .formatted(outputs.get(0).path(), outputs.get(outputs.size() - 1).id(), script)
            .getBytes(StandardCharsets.UTF_8));
  }

  /** Returns the id of the first new part of each plan. */
  public Set<Long> planned() {
    return Set.copyOf(folder.numbered(PLANS));
  }

  public Optional<MergePlan> plan(long part) {
    return folder.document(planPath(part), MergePlanParser::plan);
  }

  public void forgetPlan(long part) {
    folder.delete(planPath(part));
  }

  /**
   * Returns every script once. One that moves meanwhile is not missed, since the stages are listed
   * in the order in which it moves.
   */
  public List<Script> all() {
    Map<Long, Script> byPart = new LinkedHashMap<>();
    for (Stage stage : Stage.values()) {
      for (FileInfo file : folder.list(stage.path())) {
        script(stage, file).ifPresent(script -> byPart.put(script.part(), script));
      }
    }
    return List.copyOf(byPart.values());
  }

  private Optional<Script> script(Stage stage, FileInfo file) {
    Matcher name = NAME.matcher(file.name());
    if (!name.matches()) {
      return Optional.empty();
    }
    int slot = Integer.parseInt(name.group(1), 16);
    String holder = name.group(2);
    Optional<Long> part =
        holder.matches("\\d{1,18}") && stage == Stage.DUE
            ? Optional.of(Long.parseLong(holder))
            : outputs(path(stage, slot, holder)).stream().findFirst().map(Folder::id);
    return part.map(id -> new Script(stage, slot, holder, id, file.modifiedAtMillis()));
  }

  /** Returns the folders that a script writes, or none if the script has moved on. */
  public List<Folder> outputs(Script script) {
    return outputs(script.path(script.stage()));
  }

  private List<Folder> outputs(String path) {
    Matcher header =
        HEADER.matcher(new String(folder.read(path).orElse(new byte[0]), StandardCharsets.UTF_8));
    if (!header.lookingAt()) {
      return List.of();
    }
    return LongStream.rangeClosed(Long.parseLong(header.group(3)), Long.parseLong(header.group(4)))
        .mapToObj(
            id ->
                Folder.part(Long.parseLong(header.group(1)), Integer.parseInt(header.group(2)), id))
        .toList();
  }

  /**
   * Marks a running script as failed. The result is empty if its workflow has finished it first.
   */
  public Optional<Script> giveUp(Script script) {
    return folder.moveIfAbsent(script.path(Stage.RUNNING), script.path(Stage.FAILED))
        ? Optional.of(
            new Script(
                Stage.FAILED,
                script.slot(),
                script.holder(),
                script.part(),
                script.offeredAtMillis()))
        : Optional.empty();
  }

  /** Does nothing if the script has moved on. */
  public void remove(Script script) {
    folder.delete(script.path(script.stage()));
  }

  /**
   * Removes the files that earlier owners left half written. Their parts have ids below this
   * owner's first.
   */
  public void removeDraftsBelow(long part) {
    Pattern draft = Pattern.compile("(?:\\w\\w\\.)?(\\d{1,18})\\.(?:hql|json)\\..*");
    for (String parent : List.of(PLANS, Stage.DUE.path())) {
      for (String name : folder.names(parent)) {
        Matcher found = draft.matcher(name);
        if (found.matches() && Long.parseLong(found.group(1)) < part) {
          folder.delete(parent + "/" + name);
        }
      }
    }
  }

  private static String path(Stage stage, int slot, String holder) {
    return "%s/%02x.%s.hql".formatted(stage.path(), slot, holder);
  }

  private static String planPath(long part) {
    return PLANS + "/" + part + ".json";
  }
}
