package io.combline.extractor.query;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Stands in for the tables and the log of a source that only answers queries. */
public final class EmptySource implements Source {
  static final Position NOWHERE = new Position("no log");

  @Override
  public List<Finding> check() {
    return List.of();
  }

  @Override
  public Optional<Duration> retention() {
    return Optional.empty();
  }

  @Override
  public List<Estimate> tables() {
    return List.of();
  }

  @Override
  public boolean selects(TableName table) {
    return false;
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    return Optional.empty();
  }

  @Override
  public Position end() {
    return NOWHERE;
  }

  @Override
  public Position visible(Optional<Position> notBefore) {
    return NOWHERE;
  }

  @Override
  public boolean reached(Position at, Position goal) {
    return true;
  }

  @Override
  public ChangeLog openLog(Position from) {
    return new ChangeLog() {
      @Override
      public void follow(TableSchema table, Position start) {}

      @Override
      public boolean read(ChangeSink sink, Duration wait) {
        LockSupport.parkNanos(wait.toNanos());
        return false;
      }

      @Override
      public Position position() {
        return NOWHERE;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public TableReader chunkReader(TableSchema table) {
    throw ComblineException.check(table.name() + " is no longer selected.");
  }

  @Override
  public Optional<Snapshot> snapshot(TableName table, Position notBefore) {
    return Optional.empty();
  }

  @Override
  public void close() {}
}
