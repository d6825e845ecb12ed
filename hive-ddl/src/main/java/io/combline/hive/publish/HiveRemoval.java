package io.combline.hive.publish;

import io.combline.core.ComblineException;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.session.SessionPool;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Takes one source out of Hive. Other people's tables stay, and so do their databases. */
public final class HiveRemoval implements AutoCloseable {
  private final Namespace namespace;
  private final CatalogReader catalog;

  private HiveRemoval(Namespace namespace, CatalogReader catalog) {
    this.namespace = namespace;
    this.catalog = catalog;
  }

  /**
   * Checks that the removal can be done, and changes nothing. It throws if Hive is down, or has a
   * source of this name from another storage.
   */
  public static HiveRemoval prepare(HiveSettings settings, String source, URI location) {
    Namespace namespace = new Namespace(source, location);
    HiveRemoval removal =
        new HiveRemoval(namespace, new CatalogReader(new SessionPool(settings), namespace));
    try {
      new CutViews(removal.catalog).read();
      removal.catalog.internalProperties(Namespace.CUT);
      return removal;
    } catch (RuntimeException e) {
      removal.close();
      throw e;
    }
  }

  public void run() {
    CatalogStatements statements = new CatalogStatements(namespace);
    SessionPool sessions = catalog.sessions();
    ObservedCatalog observed = new ObservedCatalog(new HashSet<>());
    observed.inspectViews(catalog, namespace::mayHoldViews, view -> true);
    Optional<String> hidden = observed.anyHidden();
    if (hidden.isPresent()) {
      throw ComblineException.outside(hidden.get(), null);
    }
    Set<ViewName> views = observed.fingerprints().keySet();
    sessions.executeAll(views.stream().map(statements::dropView).toList());
    if (!observed.hasDatabase(namespace.database())) {
      return;
    }
    List<String> ours =
        catalog.tables(namespace.database()).stream()
            .filter(
                name ->
                    catalog
                        .properties(namespace.qualified(name))
                        .filter(namespace::owns)
                        .isPresent())
            .toList();
    sessions.executeAll(
        ours.stream()
            .map(
                name ->
                    Namespace.isStoredTable(name)
                        ? statements.dropTable(name)
                        : statements.dropView(new ViewName(namespace.database(), name)))
            .toList());
    Stream.concat(views.stream().map(ViewName::database), Stream.of(namespace.database()))
        .distinct()
        .filter(database -> catalog.tables(database).isEmpty())
        .forEach(database -> sessions.execute(statements.dropDatabase(database)));
  }

  @Override
  public void close() {
    catalog.sessions().close();
  }
}
