package io.combline.cli.commands;

import io.combline.changes.ChangeFeed;
import io.combline.changes.StoredSource;
import io.combline.changes.output.OutputColumns;
import io.combline.cli.config.ConfigValues;
import io.combline.cli.output.ChangeFormat;
import io.combline.cli.output.ChangeWriter;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.History;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "changes",
    header = "Print the rows of a table that changed after a point.",
    description =
        "It prints each key's net change, with the whole row. The seqno for the next --since goes to stderr. It needs `history` in the config.",
    footer = "%nExample:%n  combline changes shop.orders --since 1318 --save-seqno orders.next")
public final class ChangesCommand extends Subcommand {
  private static final String START = "start";

  /** A point as the user gave it, which has a time unless it is a seqno or the start. */
  private record Point(long seqno, @Nullable Instant time) {
    static Point parse(String text) {
      return PastPoints.isSeqno(text)
          ? new Point(Long.parseLong(text), null)
          : new Point(0, ConfigValues.instant(text));
    }

    long resolve(PastPoints points, StoredSource storage) throws InterruptedException {
      if (time != null) {
        return storage.seqnoAt(points.reaching(time), time);
      }
      points.reaching(seqno);
      return seqno;
    }

    @Override
    public String toString() {
      return time == null ? "seqno " + seqno : time.toString();
    }
  }

  @Mixin ConfigOption config = new ConfigOption();

  @Parameters(paramLabel = "TABLE", description = TableArguments.HELP)
  String table = "";

  @Option(
      names = "--since",
      required = true,
      paramLabel = "SEQNO|TIME",
      description =
          "A transaction's number; or ISO 8601, in UTC unless it has an offset. `start` gives every row as an insert.")
  String since = "";

  @Option(
      names = "--until",
      paramLabel = "SEQNO|TIME",
      description = "The last point to include. Default: what the live view shows.")
  Optional<String> until = Optional.empty();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "jsonl (the default), csv or avro.")
  ChangeFormat format = ChangeFormat.JSONL;

  @Option(
      names = "--save-seqno",
      paramLabel = "FILE",
      description = "Once the output is complete, write the seqno for the next --since there.")
  Optional<Path> seqnoFile = Optional.empty();

  @Override
  public Integer call() throws InterruptedException {
    Point from =
        since.equalsIgnoreCase(START) ? new Point(ChangeFeed.START, null) : Point.parse(since);
    Optional<Point> to = until.map(Point::parse);
    seqnoFile.ifPresent(ChangesCommand::requireWritable);
    Services services = config.open(invocation());

    Map.Entry<Pipeline, List<Status.Row>> found =
        TableArguments.resolve(services.allPipelines(), List.of(table), TableArguments::withDropped)
            .entrySet()
            .iterator()
            .next();
    Pipeline pipeline = found.getKey();
    StoredSource storage = services.storedSource(pipeline.context().name());
    return print(pipeline, storage, found.getValue().get(0), from, to);
  }

  private int print(
      Pipeline pipeline, StoredSource storage, Status.Row row, Point from, Optional<Point> to)
      throws InterruptedException {
    String action = "Cannot give the changes to " + row.name();
    PastPoints starts = new PastPoints(pipeline, action + " since");
    PastPoints ends = new PastPoints(pipeline, action + " until");
    long first = from.resolve(starts, storage);
    long asked = to.isEmpty() ? 0 : to.get().resolve(ends, storage);
    SourceState state = ends.published();
    Table stored = tableOf(state, row);
    FeedRange range = new FeedRange(state, stored);
    if (from.time() == null && first == 0 && range.beginsWithFirstCopy()) {
      first = ChangeFeed.START;
    }
    if (to.isPresent() && (first > asked || isLater(from, to.get()))) {
      throw starts.refusal(
          from.toString(), "that is after --until, " + to.get(), "Give the earlier point first.");
    }
    long last = to.isEmpty() ? range.last() : asked;
    if (first != ChangeFeed.START) {
      range.requireRowsAt(first, starts, from.toString());
    }
    range.requireRowsAt(last, ends, to.map(Point::toString).orElse("seqno " + last));
    if (first != ChangeFeed.START) {
      range.requireSameTable(first, last, starts, from.toString());
    }

    History history = range.history();
    TableSchema columns = range.columnsAt(last, stored);
    ChangeWriter writer =
        format.open(
            new OutputColumns(
                range.epochAt(last).publishedName(), columns, history.stored().rawColumns()),
            last,
            console());
    storage.changes(history, first, last).read(columns, writer::write);
    writer.finish();
    range.schemaChange(first, last).ifPresent(console().err()::println);
    seqnoFile.ifPresent(file -> save(last, file));
    console().err().printf("The changes to %s are complete through seqno %d.%n", row.name(), last);
    if (to.isEmpty() && last < state.seqno()) {
      console().err().println(PastPoints.describeGap(history, state.seqno()) + ".");
      return 1;
    }
    return 0;
  }

  private static boolean isLater(Point from, Point to) {
    return from.time() != null && to.time() != null && from.time().isAfter(to.time());
  }

  private static Table tableOf(SourceState state, Status.Row row) {
    return state
        .table(row.id())
        .or(() -> Optional.ofNullable(state.dropped().get(row.id())).map(DroppedTable::table))
        .orElseThrow(
            () ->
                ComblineException.check(
                    row.name() + " is not published yet.\nRun `combline sync`, and try again."));
  }

  private static void requireWritable(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null
        || !Files.isDirectory(folder)
        || !Files.isWritable(folder)
        || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw ComblineException.user(
          "Cannot save the seqno in %s.\nGive --save-seqno a plain file in a folder that you may write to."
              .formatted(file));
    }
  }

  /**
   * The file is replaced in one step, so that a job which is killed finds one seqno or the other.
   */
  private static void save(long seqno, Path file) {
    Path written = Path.of(file + ".tmp");
    try {
      Files.writeString(written, seqno + "\n");
      Files.move(written, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw ComblineException.outside(
          "Cannot save the seqno %d in %s: %s".formatted(seqno, file, e.getMessage()), e);
    }
  }
}
