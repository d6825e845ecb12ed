package io.combline.engine.commit;

import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Views;
import java.util.List;

/** Stands in for Hive where there is none: a state is published as soon as it is committed. */
public enum NoViews implements Views {
  INSTANCE;

  @Override
  public void publish(SourceState state) {}

  @Override
  public void reconcile(SourceState state) {}

  @Override
  public boolean looksIntact() {
    return true;
  }

  @Override
  public boolean cutLooksIntact() {
    return true;
  }

  @Override
  public void announce(SourceState published, long completeThroughMillis) {}

  @Override
  public List<Folder> drop(List<Folder> folders) {
    return folders;
  }

  @Override
  public void close() {}
}
