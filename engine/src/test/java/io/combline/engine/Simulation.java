package io.combline.engine;

import io.combline.core.model.Folder;
import io.combline.core.model.MergePolicy;
import io.combline.core.model.Position;
import io.combline.core.model.Request;
import io.combline.core.model.Response;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetProgress;
import io.combline.engine.context.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One run of the real engine and the real commit protocol in a simulated world, which a seed
 * decides in full. In the first phase the source changes, processes compete, freeze and die, and
 * calls fail with unknown outcomes. In the second phase a new process must catch up and leave no
 * garbage. The {@link Promises} are checked after every step of both.
 */
final class Simulation {
  static final MergePolicy MERGES =
      new MergePolicy(Duration.ofSeconds(3), 30, Duration.ofSeconds(3));
  private static final Duration KEEP_DROPPED = Duration.ofSeconds(5);
  private static final int STEPS_WITH_FAULTS = 500;
  private static final int MOST_STEPS = 20_000;
  private static final int DEEPEST_STACK = 12;
  private static final int MOST_PROCESSES = 2;

  /** A test counts how often each of these came about, so that it cannot pass by doing nothing. */
  enum Scenario {
    COMMIT,
    MERGE,
    LOCAL_MERGE,
    EXPIRED_BASE,
    TARGET_CHANGES,
    SYNC,
    REPAIR,
    LOOKUP,
    DEATH,
    DEPOSED_OWNER,
    HIVE_SWITCH
  }

  final SplittableRandom random;
  final Sabotage sabotage;
  final FakeThreads threads;
  final MemoryFiles files;
  final FakeDatabase database;
  final Promises promises;
  final FakeWarehouse warehouse;
  final Policy policy;
  private final double[] chances;
  private final List<SimulatedProcess> processes = new ArrayList<>();
  private final Map<Scenario, Long> scenarios = new EnumMap<>(Scenario.class);

  /**
   * A deposed owner may write a tombstone after the next one has cleared them. No view reads it.
   */
  final Set<String> lateTombstones = new HashSet<>();

  private boolean withHive;
  private boolean unsureOfTarget;
  private int owners;
  private int steps;

  Simulation(long seed, Sabotage sabotage) {
    this.random = new SplittableRandom(seed);
    this.sabotage = sabotage;
    this.threads = new FakeThreads(random);
    this.files = new MemoryFiles(threads);
    this.database = new FakeDatabase(random, threads);
    this.promises = new Promises(database, files, threads);
    this.warehouse = new FakeWarehouse(this);
    this.chances =
        Stream.of(Hazard.values())
            .mapToDouble(hazard -> hazard.chance * random.nextInt(4))
            .toArray();
    this.withHive = random.nextInt(5) > 0;
    this.policy =
        new Policy(
            new Policy.Blocks(Duration.ofMillis(random.nextInt(100, 1500)), random.nextInt(3, 30)),
            new Policy.Copying(
                random.nextInt(1, 4), Optional.empty(), Long.MAX_VALUE, Optional.empty()),
            sabotage == Sabotage.GRACE_PERIOD
                ? new MergePolicy(MERGES.interval(), MERGES.rows(), Duration.ZERO)
                : MERGES,
            KEEP_DROPPED,
            Policy.Retention.FOREVER);
  }

  /** Returns the first promise that was broken, if any was. */
  Optional<AssertionError> run() {
    runUntil(() -> !injectsFaults());
    processes.forEach(SimulatedProcess::kill);
    SimulatedProcess last = start(Election.Purpose.REQUESTS);
    runUntil(() -> last.owner().isPresent());
    last.owner().ifPresent(this::requireRecovery);
    last.kill();
    scenarios.put(Scenario.COMMIT, (long) promises.commits().size());
    return promises.broken();
  }

  private void runUntil(BooleanSupplier done) {
    while (!done.getAsBoolean() && promises.broken().isEmpty()) {
      step();
    }
  }

  /** Lets one thing happen. A task that waits calls this too. */
  void step() {
    promises.require(++steps < MOST_STEPS, () -> "The engine makes no progress");
    if (promises.broken().isPresent()) {
      processes.forEach(SimulatedProcess::kill);
      return;
    }
    threads.pass(Duration.ofMillis(random.nextInt(30)));
    disturb();
    threads.runAnyTask();
    promises.checkAfterStep();
  }

  private void disturb() {
    processes.removeIf(SimulatedProcess::hasEnded);
    if (happens(Hazard.TRANSACTION)) {
      database.transact();
    }
    if (happens(Hazard.DDL)) {
      database.ddl();
    }
    if (happens(Hazard.LOG_PURGE)) {
      database.purgeLog();
    }
    if (happens(Hazard.QUERY)) {
      promises.beginQuery();
    }
    if ((injectsFaults() && processes.isEmpty())
        || (processes.size() < MOST_PROCESSES && happens(Hazard.NEW_PROCESS))) {
      if (!promises.commits().isEmpty() && happens(Hazard.HIVE_SWITCH)) {
        withHive = !withHive;
        count(Scenario.HIVE_SWITCH);
      }
      start(random.nextInt(6) == 0 ? Election.Purpose.REQUESTS : Election.Purpose.RUN);
    }
    for (SimulatedProcess process : processes) {
      if (happens(Hazard.REQUEST)) {
        process.owner().ifPresent(this::submitAnyRequest);
      } else if (happens(Hazard.STOP)) {
        process.owner().ifPresent(SourceOwner::stop);
      }
    }
  }

  private SimulatedProcess start(Election.Purpose purpose) {
    SimulatedProcess process = new SimulatedProcess(this, purpose, withHive);
    processes.add(process);
    return process;
  }

  private void submitAnyRequest(SourceOwner owner) {
    List<Table> tables =
        promises.commits().isEmpty() ? List.of() : promises.lastState().sourceTables();
    Table table = tables.isEmpty() ? null : tables.get(random.nextInt(tables.size()));
    int choice = table == null ? 0 : random.nextInt(4);
    if (choice == 1) {
      owner.submit(Request.of(Request.Kind.MERGE, List.of()));
    } else if (choice == 2) {
      owner.submit(Request.of(Request.Kind.RECOPY, List.of(table.id())));
    } else if (choice == 3 && table.current() && !table.requireServed().schema().key().isEmpty()) {
      List<List<String>> keys = List.of(List.of("1"), List.of("4"), List.of("6"));
      owner
          .submit(new Request(Request.Kind.REPAIR, List.of(), Map.of(table.id(), keys), ""))
          .thenAccept(
              response -> {
                if (response.fault() == null) {
                  count(Scenario.REPAIR);
                }
              });
    } else {
      sync(owner);
    }
  }

  /**
   * A sync that succeeds has published everything that the source had committed before it began.
   */
  private CompletableFuture<Response> sync(SourceOwner owner) {
    int end = database.end();
    return owner
        .submit(Request.of(Request.Kind.SYNC, List.of()))
        .thenApply(
            response -> {
              if (response.fault() == null) {
                count(Scenario.SYNC);
                Position position = owner.published().orElseThrow().position();
                promises.require(
                    position.equals(Position.NONE) || FakeSource.number(position) >= end,
                    () -> "A sync ended at " + position + ", before " + end);
              }
              return response;
            });
  }

  private void requireRecovery(SourceOwner owner) {
    awaitSync(owner);
    SourceState state = promises.broken().isEmpty() ? promises.lastState() : null;
    if (state == null) {
      return;
    }
    Set<TableName> expected = database.tablesAt(database.end()).keySet();
    promises.require(
        state.sourceTables().stream().allMatch(Table::current)
            && state.sourceTables().stream()
                .map(Table::name)
                .collect(Collectors.toSet())
                .equals(expected),
        () ->
            "A sync without faults left "
                + state.sourceTables().stream()
                    .map(table -> table.name() + " " + table.state() + " " + table.reason())
                    .toList()
                + " of "
                + expected);
    promises.require(
        warehouse.progress().seqno() == state.seqno()
            && warehouse.progress().tables().size() == expected.size()
            && warehouse.progress().waitingFor(TargetProgress.Wait.NEW_COPY).isEmpty(),
        () -> "A sync without faults left the target at " + warehouse.progress());
    promises.require(
        !withHive || promises.published().orElseThrow().seqno() == state.seqno(),
        () -> "A sync without faults left the views behind");
    requireNoGarbage(owner);
    promises.require(
        expected.isEmpty() || files.get(Promises.FLAG) != null,
        () -> "A sync without faults left an hour without its flag");
  }

  private void awaitSync(SourceOwner owner) {
    CompletableFuture<Response> response = sync(owner);
    runUntil(response::isDone);
    promises.require(
        !response.isDone() || response.join().fault() == null,
        () -> "A sync without faults failed: " + response.join());
  }

  /**
   * A dropped table is forgotten in one round, and its files pass their grace period in the next
   * two.
   */
  private void requireNoGarbage(SourceOwner owner) {
    for (int round = 0; round < 3; round++) {
      threads.pass(KEEP_DROPPED);
      awaitSync(owner);
    }
    Set<String> listed =
        promises.lastState().tables().values().stream()
            .flatMap(
                table -> table.fileSets().stream().flatMap(fileSet -> fileSet.folders(table.id())))
            .map(Folder::path)
            .collect(Collectors.toSet());
    promises.lastState().retired().forEach(retired -> listed.add(retired.folder().path()));
    for (String path : files.below("tables").keySet()) {
      promises.require(
          listed.contains(path.substring(0, path.lastIndexOf('/')))
              || (path.endsWith(".gz") && (!withHive || lateTombstones.contains(path))),
          () -> "Clean-up has left " + path);
    }
  }

  boolean injectsFaults() {
    return steps < STEPS_WITH_FAULTS;
  }

  /** Whether other tasks may run in the middle of this one. */
  boolean mayInterleave() {
    return injectsFaults() && threads.depth() < DEEPEST_STACK;
  }

  @SuppressWarnings("EnumOrdinal")
  boolean happens(Hazard hazard) {
    return injectsFaults() && random.nextDouble() < chances[hazard.ordinal()];
  }

  boolean hasMarkOfTarget() {
    return files.below("targets").keySet().stream().anyMatch(path -> path.endsWith(".json"));
  }

  void noteNewOwner(boolean foundMarkOfTarget) {
    unsureOfTarget |= ++owners > 1 && !foundMarkOfTarget;
  }

  /** Whether some owner took over from one that had stored no mark of the target. */
  boolean wasEverUnsureOfTarget() {
    return unsureOfTarget;
  }

  void count(Scenario scenario) {
    scenarios.merge(scenario, 1L, Long::sum);
  }

  Map<Scenario, Long> scenarios() {
    return scenarios;
  }

  /** Two runs that took different courses differ in this. */
  List<Object> trace() {
    return List.of(steps, threads.nanos(), scenarios, List.copyOf(files.below("").keySet()));
  }
}
