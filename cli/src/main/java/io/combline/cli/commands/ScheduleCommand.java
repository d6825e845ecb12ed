package io.combline.cli.commands;

import io.combline.cli.config.Config;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.Cluster;
import io.combline.workflows.oozie.Application;
import io.combline.workflows.oozie.Schedule;
import io.combline.workflows.settings.OozieSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "schedule",
    header = "Have Oozie run the merges.",
    description =
        "Writes a coordinator and its workflows for each source, uploads them and submits them."
            + " Running it again updates them. `run` or `sync` must go on running, with"
            + " merge.scheduler set to oozie: they offer the due merges and collect the results.")
public final class ScheduleCommand extends Subcommand {
  private static final Config.ClusterSettings EXAMPLE =
      new Config.ClusterSettings(
          "hdfs://namenode:8020/combline",
          Optional.of(new HiveSettings("jdbc:hive2://hs2:10000", null, null)),
          Optional.empty());

  enum Action {
    STATUS,
    STOP
  }

  @Mixin ConfigOption config = new ConfigOption();

  @Option(
      names = "--dry-run",
      paramLabel = "DIR",
      description = "Only write the files, into DIR/<source>/. Needs no server.")
  Optional<Path> dryRun = Optional.empty();

  @Parameters(
      arity = "0..1",
      paramLabel = "status|stop",
      description = "Show the jobs, with exit code 1 if one is not running; or end them.")
  Optional<Action> action = Optional.empty();

  @Override
  public Integer call() {
    if (dryRun.isPresent() && action.isPresent()) {
      throw ComblineException.user(
          "Cannot use --dry-run with status or stop.\nIt only writes the files of `schedule`.");
    }
    Services services = config.open(invocation());
    if (dryRun.isPresent()) {
      write(services, dryRun.get());
      return 0;
    }
    OozieSettings settings = services.config().merges().oozie();
    Schedule.requireUrl(settings);
    Map<String, Schedule> schedules = new LinkedHashMap<>();
    for (String name : services.sourceNames()) {
      schedules.put(name, new Schedule(name, services.storage().source(name), settings));
    }
    if (action.isEmpty()) {
      submit(services, schedules);
    } else if (action.get() == Action.STOP) {
      schedules.forEach((name, schedule) -> console().say(name + ": " + schedule.stop()));
    } else {
      return report(schedules);
    }
    return 0;
  }

  private void submit(Services services, Map<String, Schedule> schedules) {
    Map<String, Application> applications =
        render(services, services.hive(), name -> location(services, name));
    List<String> problems = problems(applications);
    if (!problems.isEmpty()) {
      throw ComblineException.user("Cannot schedule: " + String.join("\nAlso, ", problems));
    }
    // Nothing is submitted unless Oozie would accept every application.
    applications.forEach((name, application) -> scheduleOf(schedules, name).check(application));
    applications.forEach(
        (name, application) ->
            console().say(name + ": " + scheduleOf(schedules, name).submit(application)));
  }

  private static Schedule scheduleOf(Map<String, Schedule> schedules, String name) {
    return Objects.requireNonNull(schedules.get(name));
  }

  private int report(Map<String, Schedule> schedules) {
    boolean running = true;
    for (Map.Entry<String, Schedule> entry : schedules.entrySet()) {
      Schedule.Report report = entry.getValue().status();
      report.lines().forEach(line -> console().say(entry.getKey() + ": " + line));
      running &= report.running();
    }
    return running ? 0 : Fault.CHECK.exitCode();
  }

  private void write(Services services, Path folder) {
    Config.ClusterSettings cluster =
        services.config().cluster().orElseGet(() -> sandboxOrExample(services));
    // The storage is opened only if its URL has no host, which must then come from Hadoop's
    // settings. Opening it may look up a host name, and a dry run should need no server.
    boolean hasHost = cluster.storage().matches("\\w+://[^/].*");
    Map<String, Application> applications =
        render(
            services,
            cluster.hive().orElseGet(services::hive),
            name ->
                hasHost
                    ? cluster.storage().replaceFirst("/*$", "/") + name
                    : location(services, name));
    applications.forEach((name, application) -> write(application, folder.resolve(name)));
    problems(applications).forEach(text -> console().err().println("Before you submit: " + text));
  }

  private Config.ClusterSettings sandboxOrExample(Services services) {
    if (Cluster.running(services.config().sandboxFolder()).isPresent()) {
      return services.cluster().settings();
    }
    console()
        .err()
        .println(
            "The config has no storage and hive, so the files use examples in place of their addresses.");
    return EXAMPLE;
  }

  private void write(Application application, Path folder) {
    Map<String, String> files = new LinkedHashMap<>(application.files());
    files.put(
        "job.properties",
        new TreeMap<>(application.job(Instant.now()))
            .entrySet().stream().map(entry -> entry + "\n").collect(Collectors.joining()));
    try {
      Files.createDirectories(folder);
      for (Map.Entry<String, String> file : files.entrySet()) {
        Files.writeString(folder.resolve(file.getKey()), file.getValue());
      }
    } catch (IOException e) {
      throw ComblineException.user(
          "Cannot write to %s: %s\nChoose a folder that you can write to.".formatted(folder, e));
    }
    console().say("Wrote " + folder + ", whose files belong in " + application.folder());
  }

  private static String location(Services services, String source) {
    return Schedule.location(services.storage().source(source));
  }

  private static Map<String, Application> render(
      Services services, HiveSettings hive, UnaryOperator<String> location) {
    Map<String, Application> applications = new LinkedHashMap<>();
    for (String name : services.sourceNames()) {
      applications.put(
          name, new Application(name, location.apply(name), hive, services.config().merges()));
    }
    return applications;
  }

  private static List<String> problems(Map<String, Application> applications) {
    return applications.values().stream()
        .flatMap(application -> application.problems().stream())
        .distinct()
        .toList();
  }
}
