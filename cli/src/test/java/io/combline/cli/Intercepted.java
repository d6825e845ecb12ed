package io.combline.cli;

import io.combline.changes.StoredSource;
import io.combline.changes.StoredTableMerger;
import io.combline.cli.config.Config;
import io.combline.core.model.Renames;
import io.combline.core.spi.Progress;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.core.spi.Target;
import io.combline.engine.Pipeline;
import io.combline.engine.context.SourceContext;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.ThreadScheduler;
import io.combline.engine.verify.ComparisonResult;
import io.combline.engine.verify.Verifier;
import io.combline.extractor.Sources;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A project's pipeline on its real servers, with a test's own step before some call of a source or
 * target.
 */
final class Intercepted implements AutoCloseable {
  private final Storage storage;
  private final Source source;
  final Pipeline pipeline;

  /**
   * @param before takes the name of each method of the source, its readers and the targets
   */
  Intercepted(Project project, Consumer<String> before) {
    Config config = Config.load(project.config(), project.environment);
    String name = config.sourceNames().get(0);
    storage = Storage.open(project.storage());
    SourceFolder folder = storage.source(name);
    source = Sources.open(config.source(name));
    pipeline =
        new Pipeline(
            new SourceContext(
                name,
                wrap(Source.class, source, before),
                "",
                Renames.NONE,
                config.rules(name).privateColumns(),
                config.rules(name).history(),
                config.rules(name).layouts(),
                new FolderStorage(folder),
                Optional.empty(),
                new StoredTableMerger(folder, config.merges().partBytes()),
                config.targets().stream()
                    .map(
                        target ->
                            wrap(Target.class, target.open(name, new StoredSource(folder)), before))
                    .toList(),
                config.policy(),
                Progress.NONE,
                new SourceMetrics(),
                ThreadScheduler.INSTANCE));
  }

  private static <T> T wrap(Class<T> type, T real, Consumer<String> before) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) -> {
              before.accept(method.getName());
              try {
                Object result = method.invoke(real, args);
                return result instanceof TableReader reader
                    ? wrap(TableReader.class, reader, before)
                    : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  /** Gives the verdicts after the repair. */
  List<ComparisonResult> repair() throws InterruptedException {
    Verifier verifier = new Verifier(pipeline);
    List<ComparisonResult> before = new ArrayList<>();
    verifier.verify(List.of(), before::add);
    before.removeIf(ComparisonResult::equal);
    verifier.repair(before);
    List<ComparisonResult> after = new ArrayList<>();
    verifier.verifyRepaired(before, after::add);
    return after;
  }

  @Override
  public void close() {
    pipeline.close();
    source.close();
    storage.close();
  }
}
