package io.combline.cli.commands;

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
        "Does what `sync` does without end, merges, and serves metrics and a status page. It takes"
            + " up edits of the config. SIGTERM or Ctrl-C commits what was read and exits with 0."
            + " A second `run` waits as a standby.")
public final class RunCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() throws InterruptedException {
    invocation().markRunsUntilStopped();
    Services services = config.open(invocation());
    Prerequisites outcome = Prerequisites.testSwitchedOn(services);
    outcome.logWarnings();
    int exitCode = outcome.reportFailures(console());
    if (exitCode != 0 && !worthWaiting(services, outcome)) {
      return exitCode;
    }
    services.cluster().keepSandboxUp();
    // Storage that cannot be opened is refused now, not tried again for ever.
    services.sourceNames().forEach(services::status);
    Resources resources = resources();
    PipelineSupervisor supervisor = resources.add(new PipelineSupervisor(invocation(), services));
    Config.Monitoring monitoring = services.config().monitoring();
    if (monitoring.enabled()) {
      resources.add(Monitor.start(monitoring, supervisor::pipelines));
    }
    resources.onClose(
        BackgroundThreads.start("shards", () -> new ShardPublisher().follow(supervisor))
            ::interrupt);
    return supervisor.run(outcome);
  }

  /**
   * One source's trouble stops no other. A server that is down or held is waited for, unless
   * nothing shows that the config is right.
   */
  private static boolean worthWaiting(Services services, Prerequisites outcome) {
    return !outcome.sharedIsUnfit()
        && !outcome.storageIsDown()
        && (!outcome.fitSources().isEmpty()
            || outcome.sources().stream().anyMatch(Prerequisites.Subject::isHeld)
            || outcome.sources().stream()
                .filter(source -> source.fault().isEmpty() || source.isDown())
                .anyMatch(source -> services.status(source.name()).position() != null)
            || outcome.sources().size() < services.sourceNames().size());
  }
}
