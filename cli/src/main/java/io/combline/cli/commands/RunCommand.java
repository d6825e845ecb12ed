package io.combline.cli.commands;

import io.combline.cli.check.FailedChecks;
import io.combline.cli.check.Prerequisites;
import io.combline.cli.config.Config;
import io.combline.cli.daemon.PipelineSupervisor;
import io.combline.cli.daemon.ShardPublisher;
import io.combline.cli.monitor.Monitor;
import io.combline.cli.process.BackgroundThreads;
import io.combline.cli.process.Resources;
import io.combline.cli.wiring.Services;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "run",
    header = "Keep every table live, until stopped.",
    description =
        "Does what `sync` does continuously, merges, and serves metrics and a status page. It"
            + " applies edits of the config while it runs. SIGTERM or Ctrl-C commits what was read and exits with 0."
            + " A second `run` waits as a standby.")
public final class RunCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() throws InterruptedException {
    invocation().markRunsUntilStopped();
    Services services = config.open(invocation());
    Prerequisites outcome = Prerequisites.testUnpaused(services);
    outcome.logWarnings();
    int exitCode = outcome.reportFailures(console());
    if (exitCode != 0 && !startsDespiteFailures(services, outcome)) {
      FailedChecks.record(services, outcome);
      return exitCode;
    }
    services.cluster().keepSandboxUp();
    // Storage that cannot be opened fails the command now, instead of being retried for ever.
    services.sourceNames().forEach(services::status);
    Resources resources = resources();
    PipelineSupervisor supervisor = resources.add(new PipelineSupervisor(invocation(), services));
    Config.Monitoring monitoring = services.config().monitoring();
    if (monitoring.enabled()) {
      resources.add(Monitor.start(monitoring, supervisor::pipelines, supervisor::refusedEdit));
    }
    resources.onClose(
        BackgroundThreads.start(
                "shards", () -> new ShardPublisher().publishUntilInterrupted(supervisor))
            ::interrupt);
    return supervisor.run(outcome);
  }

  /**
   * Decides whether to start although a check failed. One source's trouble stops no other, and a
   * server that is down or held is waited for. But something must show that the config is right: a
   * source that passed, is held, is paused or has committed before.
   */
  private static boolean startsDespiteFailures(Services services, Prerequisites outcome) {
    return !outcome.sharedIsMisconfigured()
        && !outcome.storageIsDown()
        && (!outcome.usableSources().isEmpty()
            || outcome.sources().stream().anyMatch(Prerequisites.CheckResult::isHeld)
            || outcome.sources().stream()
                .filter(source -> source.fault().isEmpty() || source.isDown())
                .anyMatch(source -> services.status(source.name()).position() != null)
            || outcome.sources().size() < services.sourceNames().size());
  }
}
