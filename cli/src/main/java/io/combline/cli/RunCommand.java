package io.combline.cli;

import io.combline.cli.config.Config;
import io.combline.cli.monitor.Monitor;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "run",
    header = "Keep every table live, until stopped.",
    description =
        "Does what `sync` does without end, merges, and serves metrics and a status page. It takes"
            + " up edits of the config. SIGTERM or Ctrl-C commits what was read and exits with 0."
            + " A second `run` waits as a standby.")
final class RunCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() throws InterruptedException {
    main().runsUntilStopped();
    Deployment deployment = config.open(main());
    Prerequisites outcome = Prerequisites.testSwitchedOn(deployment);
    outcome.logWarnings();
    int exitCode = outcome.reportFailures(console());
    if (exitCode != 0 && !worthWaiting(deployment, outcome)) {
      return exitCode;
    }
    deployment.cluster().keepSandboxUp();
    // Storage that cannot be opened is refused now, not tried again for ever.
    deployment.sourceNames().forEach(deployment::status);
    Resources resources = main().resources();
    Supervisor supervisor = resources.add(new Supervisor(main(), deployment));
    Config.Monitoring monitoring = deployment.config().monitoring();
    if (monitoring.enabled()) {
      resources.add(Monitor.start(monitoring, supervisor::pipelines));
    }
    resources.onClose(
        Daemon.start("shards", () -> new ShardPublisher().follow(supervisor))::interrupt);
    return supervisor.run(outcome);
  }

  /**
   * One source's trouble stops no other. A server that is down or held is waited for, unless
   * nothing shows that the config is right.
   */
  private static boolean worthWaiting(Deployment deployment, Prerequisites outcome) {
    return !outcome.sharedIsUnfit()
        && !outcome.storageIsDown()
        && (!outcome.fitSources().isEmpty()
            || outcome.sources().stream().anyMatch(Prerequisites.Subject::isHeld)
            || outcome.sources().stream()
                .filter(source -> source.fault().isEmpty() || source.isDown())
                .anyMatch(source -> deployment.status(source.name()).position() != null)
            || outcome.sources().size() < deployment.sourceNames().size());
  }
}
