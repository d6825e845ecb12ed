package io.combline.cli.commands;

import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.PauseReason;
import io.combline.core.spi.UnknownServerException;
import io.combline.engine.SourceLifecycle;
import io.combline.engine.status.Status;
import io.combline.engine.task.ThreadScheduler;
import io.combline.hive.publish.HiveRemoval;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.oozie.Schedule;
import io.combline.workflows.settings.OozieSettings;
import java.util.Locale;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The base class of {@code pause}, {@code resume} and {@code remove}, which each act on one source.
 */
public abstract class LifecycleCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Parameters(paramLabel = "SOURCE", description = "Its name in the config.")
  String source = "";

  /** Does the work, and returns the line to print. */
  abstract String act(SourceLifecycle lifecycle, Services services) throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    Services services = config.open(invocation());
    String name = source.toLowerCase(Locale.ROOT);
    // A source that is no longer in the config can still be removed.
    if (!services.sourceNames().contains(name)
        && (!name.matches("\\w+") || services.status(name).equals(Status.none(name)))) {
      throw services.noSuchSource(source);
    }
    console()
        .say(
            act(
                new SourceLifecycle(name, services.storageOf(name), ThreadScheduler.INSTANCE),
                services));
    return 0;
  }

  @Command(
      name = "pause",
      header = "Stop following one source.",
      description =
          "Its views stay as they are, and the other sources keep running. It stays paused over restarts."
              + " If the source purges its log meanwhile, its tables are copied again.")
  public static final class Pause extends LifecycleCommand {
    @Override
    String act(SourceLifecycle lifecycle, Services services) throws InterruptedException {
      lifecycle.pause();
      return lifecycle.name() + " is paused.";
    }
  }

  @Command(name = "resume", header = "Follow a paused or removed source again.")
  public static final class Resume extends LifecycleCommand {
    @Override
    String act(SourceLifecycle lifecycle, Services services) {
      return lifecycle.name()
          + (lifecycle.resume().isPresent() ? " is resumed." : " was not paused.");
    }
  }

  @Command(
      name = "remove",
      header = "Drop one source's views and delete its files.",
      description =
          "On PostgreSQL it also drops Combline's slot and publication. The source's own tables, and those in the targets, are not touched. Then take it out of the config.")
  public static final class Remove extends LifecycleCommand {
    @Option(names = "--yes", description = "Do it. Without this, it only says what it would do.")
    boolean yes;

    @Override
    String act(SourceLifecycle lifecycle, Services services) throws InterruptedException {
      int tables = services.status(lifecycle.name()).tables().size();
      if (!yes) {
        throw ComblineException.user(
            "This would drop the %d views of %s, and delete %s.\nAdd --yes to do it."
                .formatted(tables, lifecycle.name(), lifecycle.storage().location()));
      }
      refuseIfHeld(lifecycle.name(), services);
      OozieSettings oozie = services.config().merges().oozie();
      if (oozie.url().isPresent()) {
        console()
            .say(
                lifecycle.name()
                    + ": "
                    + new Schedule(
                            lifecycle.name(), services.storage().source(lifecycle.name()), oozie)
                        .stop());
      }
      remove(lifecycle, services.cluster().settings().hive());
      if (!services.sourceNames().contains(lifecycle.name())) {
        return ("%s is removed. If it was a PostgreSQL source, its slot still makes the server keep its log:"
                + " put it in the config and remove it again.")
            .formatted(lifecycle.name());
      }
      Optional<String> left = services.source(lifecycle.name()).release();
      return lifecycle.name()
          + " is removed. Take it out of the config."
          + left.map(text -> "\n" + text).orElse("");
    }

    private static void remove(SourceLifecycle lifecycle, Optional<HiveSettings> hive)
        throws InterruptedException {
      if (hive.isEmpty()) {
        lifecycle.removeWithoutHive();
        return;
      }
      try (HiveRemoval removal =
          HiveRemoval.prepare(hive.get(), lifecycle.name(), lifecycle.storage().location())) {
        lifecycle.remove(removal::run);
      }
    }

    /**
     * On an unknown server, the replication slot of that name may belong to another installation,
     * and must not be dropped.
     */
    private static void refuseIfHeld(String name, Services services) {
      Status status = services.status(name);
      try {
        // If the source was removed before, no state is left to compare the server with.
        if (services.sourceNames().contains(name)
            && !status.pause().equals(Optional.of(PauseReason.REMOVED))) {
          services.requireKnownServer(name);
        }
      } catch (UnknownServerException e) {
        throw ComblineException.check(
            e.getMessage()
                + "\nTo remove it and leave the server alone, take it out of the config first.");
      } catch (ComblineException e) {
        LoggerFactory.getLogger(Remove.class)
            .debug("Releasing the source fails in the same way", e);
      }
    }
  }
}
