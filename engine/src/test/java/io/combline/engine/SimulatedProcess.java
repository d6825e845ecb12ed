package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Renames;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.Progress;
import io.combline.core.spi.SourceStorage;
import io.combline.engine.context.HistoryRules;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.SourceContext;
import io.combline.engine.privacy.PrivateColumns;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.TaskScheduler;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One Combline process, as {@code run} or a command starts it. It owns the source once at most. */
final class SimulatedProcess {
  private static final Duration STANDBY_POLL = Duration.ofMillis(500);

  /** Unwinds the tasks of a process that has died. They can no longer reach any server. */
  private static final class Death extends Error {
    private static final long serialVersionUID = 1;

    Death() {
      super("The process has died", null, false, false);
    }
  }

  private final Simulation simulation;
  private final FakeThreads.Group threads;
  private final SourceContext context;
  private final Election election;
  private final Election.Purpose purpose;
  private SourceOwner owner;

  SimulatedProcess(Simulation simulation, Election.Purpose purpose, boolean withHive) {
    this.simulation = simulation;
    this.threads = simulation.threads.newGroup(simulation::step);
    this.purpose = purpose;
    SourceStorage storage = new ObservedStorage(this, simulation);
    this.context =
        new SourceContext(
            "main",
            new FakeSource(this, simulation.database, simulation.sabotage),
            "",
            Renames.NONE,
            new PrivateColumns(List.of(), Optional.empty()),
            new HistoryRules(List.of(), Optional.empty()),
            LayoutRules.NONE,
            storage,
            withHive ? Optional.of(new FakeHive(this, simulation, storage)) : Optional.empty(),
            new FakeMerger(this, simulation, storage),
            List.of(simulation.warehouse.connect(this)),
            simulation.policy,
            Progress.NONE,
            new SourceMetrics(),
            threads);
    this.election = new Election(context);
    TaskScheduler.TaskQueue main = threads.newQueue("main-election", 1);
    standBy(new Worker(threads, main, this::ended), Duration.ZERO);
  }

  private void standBy(Worker thread, Duration delay) {
    thread.startAfter(
        delay,
        () -> {
          boolean marked = simulation.hasMarkOfTarget();
          owner = election.tryToWin(purpose, () -> {}).orElse(null);
          if (owner == null) {
            standBy(thread, STANDBY_POLL);
          } else {
            simulation.noteNewOwner(marked);
            owner.whenEnded().whenComplete((result, failure) -> ended(failure));
          }
        });
  }

  private void ended(Throwable failure) {
    if (failure instanceof DeposedException) {
      simulation.count(Simulation.Scenario.DEPOSED_OWNER);
    } else if (failure != null && !hasEnded() && !isOutside(failure)) {
      simulation.promises.fail("An owner ended with " + failure, failure);
    }
    threads.kill();
  }

  private static boolean isOutside(Throwable failure) {
    return failure instanceof ComblineException known
        && known.fault() == ComblineException.Fault.OUTSIDE;
  }

  Optional<SourceOwner> owner() {
    return Optional.ofNullable(owner).filter(unused -> !hasEnded());
  }

  boolean hasEnded() {
    return threads.isKilled();
  }

  void kill() {
    threads.kill();
  }

  /** Stands for a call of a server, and throws if it fails. */
  void call(Hazard error) {
    if (networkFails(error)) {
      throw ComblineException.outside("The connection broke.", null);
    }
  }

  /** While a message is on its way, other tasks run, and this process may freeze or die. */
  boolean networkFails(Hazard error) {
    if (!hasEnded() && simulation.mayInterleave()) {
      if (happens(Hazard.OTHER_TASK)) {
        simulation.step();
      } else if (happens(Hazard.FREEZE)) {
        threads.freeze(Duration.ofSeconds(simulation.random.nextInt(5, 20)));
      } else if (happens(Hazard.DEATH)) {
        simulation.count(Simulation.Scenario.DEATH);
        kill();
      }
    }
    if (hasEnded()) {
      throw new Death();
    }
    return happens(error);
  }

  boolean happens(Hazard hazard) {
    return simulation.happens(hazard);
  }

  void sleepUpTo(Duration longest) {
    try {
      threads.sleep(Duration.ofMillis(simulation.random.nextLong(longest.toMillis())));
    } catch (InterruptedException e) {
      throw ComblineException.outside("The call was cancelled.", e);
    }
  }

  /** Lets time pass in which nothing else runs. */
  void spend(Duration time) {
    simulation.threads.pass(time);
  }

  boolean logIsSlow() {
    return simulation.random.nextInt(4) == 0;
  }
}
