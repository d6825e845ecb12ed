package io.combline.script;

import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.combline.changes.StoredPosition;
import io.combline.changes.StoredSource;
import io.combline.changes.TableDelivery;
import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.TableProgress;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Target;
import io.combline.script.ScriptPosition.LoadedTable;
import io.combline.script.ScriptPosition.Offer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands one source's batches to a script. A batch is noted in storage before the script runs, so
 * that any later process offers the same one until the script has exited with 0.
 */
final class ScriptTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(ScriptTarget.class);
  private static final ObjectWriter JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .build()
          .writerWithDefaultPrettyPrinter();

  private final ScriptDefinition script;
  private final String source;
  private final StoredSource storage;
  private final StoredPosition<ScriptPosition> stored;

  private TargetProgress lastProgress = TargetProgress.none(0);
  private volatile CompletableFuture<Boolean> cancelled = new CompletableFuture<>();

  ScriptTarget(ScriptDefinition script, String source, StoredSource storage) {
    this.script = script;
    this.source = source;
    this.storage = storage;
    this.stored = storage.positionOf(script.settings().name(), ScriptPosition.class);
  }

  @Override
  public TargetSettings settings() {
    return script.settings();
  }

  @Override
  public TargetProgress deliver(
      SourceState state, long completeThroughMillis, boolean retryFailedTables) {
    cancelled = new CompletableFuture<>();
    try {
      ScriptPosition from = settleOffer(readPosition(state));
      BatchWriter writer = new BatchWriter(script, storage, from, state);
      try (BatchFolder folder = BatchFolder.create()) {
        Offer offer = write(writer, UUID.randomUUID().toString(), folder);
        if (!offer.batch().changesNothing()) {
          stored.save(from.with(offer));
          run(offer, folder);
        }
        if (!offer.result().equals(from)) {
          stored.save(offer.result());
        }
        lastProgress = progress(state, offer.result(), writer.deliveries());
        return lastProgress;
      }
    } catch (IOException | UncheckedIOException e) {
      throw ComblineException.outside(
          "Cannot write a batch for %s: %s\nFree some space in %s, or set -Djava.io.tmpdir in COMBLINE_OPTS."
              .formatted(name(), e.getMessage(), System.getProperty("java.io.tmpdir")),
          e);
    }
  }

  private ScriptPosition readPosition(SourceState state) {
    ScriptPosition position = stored.load().orElse(ScriptPosition.START);
    ScriptPosition furthest = position.furthest();
    CommitLog commits = storage.commits();
    boolean ahead = furthest.commit() > state.commit();
    if (!commits.attemptOf(furthest.commit()).orElse(furthest.attempt()).equals(furthest.attempt())
        || (ahead && furthest.commit() > commits.last())) {
      return afresh(position, "storage has lost the commit of its last batch");
    }
    if (ahead) {
      throw stored.overtaken();
    }
    return position;
  }

  /** Offers an unfinished batch again, and returns the position after it. */
  private ScriptPosition settleOffer(ScriptPosition position) throws IOException {
    Offer offer = position.offer();
    if (offer == null) {
      return position;
    }
    try (BatchFolder folder = BatchFolder.create()) {
      Optional<Offer> again =
          storage
              .commits()
              .at(offer.result().commit())
              .map(state -> new BatchWriter(script, storage, position, state))
              .map(writer -> write(writer, offer.batch().id(), folder));
      if (!again.equals(Optional.of(offer))) {
        return afresh(position, "its unfinished batch cannot be written again as it was");
      }
      run(offer, folder);
    }
    stored.save(offer.result());
    return offer.result();
  }

  private ScriptPosition afresh(ScriptPosition position, String cause) {
    LOG.warn("{}: {} gets every table anew from storage, since {}.", source, name(), cause);
    return position.afresh();
  }

  private Offer write(BatchWriter writer, String id, BatchFolder folder) {
    return writer.write(id, source, folder.files(), this::throwIfCancelled);
  }

  private void run(Offer offer, BatchFolder folder) throws IOException {
    JSON.writeValue(folder.files().resolve("batch.json").toFile(), offer.batch());
    throwIfCancelled();
    ScriptRun.run(script, folder, cancelled);
  }

  private void throwIfCancelled() {
    if (cancelled.isDone()) {
      throw ComblineException.outside("The batch for " + name() + " was cancelled.", null);
    }
  }

  private TargetProgress progress(
      SourceState state, ScriptPosition position, List<TableDelivery> deliveries) {
    Map<Long, TableProgress> tables = new HashMap<>();
    for (TableDelivery delivery : deliveries) {
      long id = delivery.table().id();
      Batch.Name parts = TableWriter.nameOf(delivery.table());
      String name = parts.schema() + "." + parts.table();
      long since =
          delivery.behindSinceMillis(lastProgress.behindSinceMillis(id), storage.clock().millis());
      LoadedTable loaded = position.tables().get(id);
      tables.put(
          id,
          loaded == null
              ? delivery.progress(name, 0, 0, since)
              : delivery.progress(name, loaded.version(), loaded.commit(), since));
    }
    return new TargetProgress(state.commit(), state.seqno(), 0, tables, List.of());
  }

  @Override
  public OptionalLong unfinishedCommit() {
    return stored.peek().map(ScriptPosition::offer).stream()
        .mapToLong(offer -> offer.result().commit())
        .findFirst();
  }

  @Override
  public boolean isReadable() {
    return false;
  }

  @Override
  public void read(Table table, RowSink sink) {
    throw ComblineException.check("only its script knows where its rows are");
  }

  @Override
  public void cancel() {
    cancelled.complete(true);
  }

  private String name() {
    return script.settings().name();
  }
}
