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
    private static final String DROP_BY_HAND =
        "Unless another installation uses that slot, drop it with pg_drop_replication_slot.";
    private static final String LEAVE_ALONE =
        "To remove it and leave the server alone, take it out of the config first.";

    @Option(names = "--yes", description = "Do it. Without this, it only says what it would do.")
    boolean yes;

    /** Tells the user of what had to stay in the source. */
    private Optional<String> left = Optional.empty();

    @Override
    String act(SourceLifecycle lifecycle, Services services) throws InterruptedException {
      int tables = services.status(lifecycle.name()).tables().size();
      if (!yes) {
        throw ComblineException.user(
            "This would drop the %d views of %s, and delete %s.\nAdd --yes to do it."
                .formatted(tables, lifecycle.name(), lifecycle.storage().location()));
      }
      boolean inConfig = services.sourceNames().contains(lifecycle.name());
      boolean checked = inConfig && refuseIfHeld(lifecycle.name(), services);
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
      Optional<HiveSettings> hive = services.cluster().settings().hive();
      if (!inConfig) {
        remove(lifecycle, hive, () -> {});
        return "%s is removed. If it was a PostgreSQL source, its slot still makes the server keep its log.\n%s"
            .formatted(lifecycle.name(), DROP_BY_HAND);
      }
      remove(lifecycle, hive, () -> release(lifecycle.name(), services, checked));
      return lifecycle.name()
          + " is removed. Take it out of the config."
          + left.map(text -> "\n" + text).orElse("");
    }

    private static void remove(
        SourceLifecycle lifecycle, Optional<HiveSettings> hive, Runnable release)
        throws InterruptedException {
      if (hive.isEmpty()) {
        lifecycle.removeWithoutHive(release);
        return;
      }
      try (HiveRemoval removal =
          HiveRemoval.prepare(hive.get(), lifecycle.name(), lifecycle.storage().location())) {
        lifecycle.remove(
            () -> {
              removal.run();
              release.run();
            });
      }
    }

    private void release(String name, Services services, boolean checked) {
      if (!checked) {
        // The server may have come back meanwhile.
        refuseIfHeld(name, services);
      }
      try {
        left = services.source(name).release();
      } catch (ComblineException e) {
        throw new ComblineException(e.fault(), e.getMessage() + "\n" + LEAVE_ALONE, e);
      }
    }

    /**
     * On an unknown server, the replication slot of that name may belong to another installation,
     * and must not be dropped. The same holds for any slot once the source's state is deleted.
     *
     * @return false if the server could not be checked
     */
    private static boolean refuseIfHeld(String name, Services services) {
      try {
        services.requireKnownServer(name);
        return true;
      } catch (UnknownServerException e) {
        if (services.state(name).isEmpty()
            && services.status(name).pause().equals(Optional.of(PauseReason.REMOVED))) {
          throw ComblineException.check(
              "%s was removed before, so nothing shows that the replication slot on its server is its own.\n%s"
                  .formatted(name, DROP_BY_HAND));
        }
        throw ComblineException.check(e.getMessage() + "\n" + LEAVE_ALONE);
      } catch (ComblineException e) {
        LoggerFactory.getLogger(Remove.class)
            .debug("Releasing the source fails in the same way", e);
        return false;
      }
    }
  }
}
