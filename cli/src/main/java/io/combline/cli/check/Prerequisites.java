package io.combline.cli.check;

import io.combline.changes.TargetDefinition;
import io.combline.cli.config.Shards;
import io.combline.cli.output.Console;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Finding;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.IncompleteLogException;
import io.combline.core.spi.UnknownServerException;
import io.combline.core.util.Bugs;
import io.combline.core.util.Parallel;
import io.combline.engine.privacy.PrivateColumns;
import io.combline.workflows.settings.MergeSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the results of testing the servers and rules that a config names.
 *
 * @param sources a result for each source that was tested
 * @param shared the results that belong to no single source, such as those of the storage and Hive
 */
public record Prerequisites(List<CheckResult> sources, List<CheckResult> shared) {
  private static final Logger LOG = LoggerFactory.getLogger(Prerequisites.class);
  private static final int WARNING_LENGTH = 200;
  private static final String STORAGE = "Storage";

  /**
   * The result of testing one source, target or other thing.
   *
   * @param fault empty if every test passed
   * @param failure the exception that ended the tests early, if there was one
   */
  public record CheckResult(
      String name,
      List<Finding> findings,
      Optional<Fault> fault,
      Optional<ComblineException> failure) {
    CheckResult(String name, List<Finding> findings, Optional<Fault> fault) {
      this(name, findings, fault, Optional.empty());
    }

    /** Whether it is a source whose server is unknown or keeps changes out of its log. */
    public boolean isHeld() {
      return failedWith(UnknownServerException.class) || failedWith(IncompleteLogException.class);
    }

    boolean failedWith(Class<? extends ComblineException> kind) {
      return failure.filter(kind::isInstance).isPresent();
    }

    CheckResult plus(List<Finding> warnings) {
      return new CheckResult(
          name, Stream.concat(findings.stream(), warnings.stream()).toList(), fault);
    }

    public boolean isDown() {
      return fault.equals(Optional.of(Fault.OUTSIDE));
    }
  }

  /** The tests of one source, target or other thing that the config names. */
  private record Check(String name, Supplier<List<Finding>> tests) {
    /** An exception becomes a failed result, so that the other checks still run. */
    CheckResult run() {
      try {
        List<Finding> findings = tests.get();
        boolean failed = findings.stream().anyMatch(one -> one.level() == Finding.Level.FAILED);
        return new CheckResult(
            name, findings, failed ? Optional.of(Fault.CHECK) : Optional.empty());
      } catch (RuntimeException e) {
        LOG.debug("The failure", e);
        ComblineException failure = Bugs.report(LOG::error, name, "checking it", e);
        return new CheckResult(
            name,
            List.of(Finding.failed(failure.getMessage(), "")),
            Optional.of(failure.fault()),
            Optional.of(failure));
      }
    }
  }

  /** Tests the storage, Hive and the named sources, all at the same time. */
  public static Prerequisites test(Services services, List<String> sourceNames) {
    List<Supplier<Prerequisites>> groups =
        List.of(() -> testCluster(services), () -> testSourcesAndNames(services, sourceNames));
    List<Prerequisites> outcomes = Parallel.map(groups, groups.size(), Supplier::get);
    return outcomes.get(0).plus(outcomes.get(1));
  }

  private static Prerequisites testCluster(Services services) {
    List<Check> checks = new ArrayList<>();
    if (services.config().cluster().isPresent()) {
      checks.add(new Check(STORAGE, () -> List.of(services.storage().check())));
      if (services.config().hasHive()) {
        checks.add(new Check("Hive", () -> HiveChecks.run(services)));
      }
    }
    return new Prerequisites(List.of(), runAll(checks));
  }

  /** The shards and histories are tested only once the sources that they name have passed. */
  private static Prerequisites testSourcesAndNames(Services services, List<String> sourceNames) {
    Prerequisites sources = testSources(services, sourceNames);
    List<Check> checks = new ArrayList<>();
    for (Shards shards : services.config().shards()) {
      if (shards.shards().stream().allMatch(shard -> sources.hasPassed(shard.source()))) {
        checks.add(new Check(shards.database(), () -> NameChecks.shards(services, shards)));
      }
    }
    if (sources.usableSources().equals(services.sourceNames())
        && sourceNames.stream()
            .anyMatch(name -> !services.config().rules(name).history().tables().isEmpty())) {
      checks.add(new Check("History", () -> NameChecks.histories(services)));
    }
    return new Prerequisites(sources.sources(), runAll(checks));
  }

  /**
   * Does as {@link #test} for the commands that start with a check. Paused sources are left out,
   * since they may well be down.
   */
  public static Prerequisites testUnpaused(Services services) {
    List<String> names = services.sourceNames();
    try {
      names = services.withoutPaused(names);
    } catch (ComblineException e) {
      LOG.debug("The test of the storage will report this failure", e);
    }
    return test(services, names);
  }

  public static Prerequisites testSources(Services services, List<String> names) {
    List<Check> checks =
        names.stream().map(name -> new Check(name, () -> findings(services, name))).toList();
    return new Prerequisites(runAll(checks), List.of());
  }

  /**
   * Adds the tests of the targets, the {@code exclude} patterns and the cascades, and suggests
   * partitions. Only {@code check} does this: other commands carry on without a target that fails,
   * and should not list every table of a source.
   */
  public Prerequisites withThoroughTests(Services services) {
    List<CheckResult> targets =
        runAll(
            services.config().targets().stream()
                .map(
                    target ->
                        new Check(target.settings().name(), () -> checkTarget(services, target)))
                .toList());
    return new Prerequisites(
        sources.stream()
            .map(one -> PatternChecks.withExclusions(services, one))
            .map(one -> CascadeChecks.withWarnings(services, one))
            .map(one -> PartitionChecks.withSuggestions(services, one))
            .toList(),
        Stream.concat(shared.stream(), targets.stream()).toList());
  }

  private List<Finding> checkTarget(Services services, TargetDefinition target) {
    List<Finding> findings = new ArrayList<>(target.check());
    MetastoreCheck.run(services, target).ifPresent(findings::add);
    // A source that has failed may have the tables that a pattern means.
    if (sources.stream().allMatch(source -> source.fault().isEmpty())) {
      findings.addAll(PatternChecks.ofTarget(services, target.settings().filter()));
    }
    return findings;
  }

  /** Adds a trial merge, if every test so far has passed. */
  public Prerequisites withTrialMerge(Services services) {
    if (exitCode() != 0 || services.config().cluster().isEmpty() || !services.config().hasHive()) {
      return this;
    }
    MergeSettings merges = services.config().merges();
    Check trial =
        new Check(
            "Storage and Hive together",
            () -> List.of(TrialMerge.run(services.storage(), services.hive(), merges)));
    return plus(new Prerequisites(List.of(), List.of(trial.run())));
  }

  private Prerequisites plus(Prerequisites more) {
    return new Prerequisites(
        Stream.concat(sources.stream(), more.sources.stream()).toList(),
        Stream.concat(shared.stream(), more.shared.stream()).toList());
  }

  private static List<Finding> findings(Services services, String name) {
    requireKnownServer(services, name);
    PatternChecks patterns = new PatternChecks(services, name);
    List<Finding> findings = new ArrayList<>(patterns.checkSource());
    findings.addAll(NameChecks.renames(patterns, services.config().renames(name)));
    PrivateColumns rules = services.config().rules(name).privateColumns();
    if (!rules.rules().isEmpty()) {
      findings.addAll(
          patterns.checkColumns(
              rules,
              services.state(name).map(SourceState::droppedAndSourceTables).orElse(List.of())));
      findings.add(Finding.ok("Each rule for private columns names columns that exist."));
    }
    if (!services.config().rules(name).layouts().partitions().isEmpty()) {
      List<Table> copied = services.state(name).map(SourceState::sourceTables).orElse(List.of());
      findings.addAll(new PartitionChecks(services, name).checkRules(patterns, copied));
    }
    return findings;
  }

  /**
   * Throws if the source is held. This is tested first, since a wrong server may well fail the
   * other tests too.
   */
  private static void requireKnownServer(Services services, String name) {
    try {
      services.requireKnownServer(name);
    } catch (UnknownServerException | IncompleteLogException e) {
      throw e;
    } catch (ComblineException e) {
      LOG.debug("The test of the source or of the storage will report this failure", e);
    }
  }

  private static List<CheckResult> runAll(List<Check> checks) {
    return Parallel.map(checks, checks.size(), Check::run);
  }

  public List<CheckResult> all() {
    return Stream.concat(sources.stream(), shared.stream()).toList();
  }

  public int exitCode() {
    return all().stream()
        .flatMap(one -> one.fault().stream())
        .mapToInt(Fault::exitCode)
        .max()
        .orElse(0);
  }

  public boolean hasPassed(String source) {
    return sources.stream().anyMatch(one -> one.name().equals(source) && one.fault().isEmpty());
  }

  /**
   * Whether every failure is a server that is down or a source that is held. Neither needs a change
   * of the config.
   */
  public boolean onlyDownOrHeld() {
    return all().stream().allMatch(one -> one.fault().isEmpty() || one.isDown() || one.isHeld());
  }

  /** Whether something that all sources need is wrong in a way that waiting cannot cure. */
  public boolean sharedIsMisconfigured() {
    return shared.stream().anyMatch(one -> one.fault().isPresent() && !one.isDown());
  }

  /** Returns the sources whose log has turned out to lack changes. */
  public List<String> sourcesWithIncompleteLog() {
    return sources.stream()
        .filter(one -> one.failedWith(IncompleteLogException.class))
        .map(CheckResult::name)
        .toList();
  }

  public boolean storageIsDown() {
    return shared.stream().anyMatch(one -> one.name().equals(STORAGE) && one.isDown());
  }

  /** Returns the sources that passed, or none if a shared test failed. */
  public List<String> usableSources() {
    return shared.stream().anyMatch(one -> one.fault().isPresent())
        ? List.of()
        : sources.stream().map(CheckResult::name).filter(this::hasPassed).toList();
  }

  public List<String> failures() {
    return lines(Finding.Level.FAILED);
  }

  /** Prints what failed, and returns the exit code. */
  public int reportFailures(Console console) {
    failures().forEach(console.err()::println);
    return exitCode();
  }

  /** Logs the first line of each warning, and refers to {@code check} for the rest. */
  public void logWarnings() {
    lines(Finding.Level.WARNING)
        .forEach(
            text ->
                LOG.warn(
                    "{} (see `combline check`)",
                    StringUtils.abbreviate(text.lines().findFirst().orElse(""), WARNING_LENGTH)));
  }

  private List<String> lines(Finding.Level level) {
    return all().stream()
        .flatMap(
            result ->
                result.findings().stream()
                    .filter(finding -> finding.level() == level)
                    .map(one -> (result.name() + ": " + one.text() + "\n" + one.fix()).strip()))
        .toList();
  }
}
