package io.combline.cli;

import io.combline.cli.commands.AcceptCommand;
import io.combline.cli.commands.AsOfCommand;
import io.combline.cli.commands.ChangesCommand;
import io.combline.cli.commands.CheckCommand;
import io.combline.cli.commands.DdlscanCommand;
import io.combline.cli.commands.InitCommand;
import io.combline.cli.commands.LifecycleCommand;
import io.combline.cli.commands.MergeCommand;
import io.combline.cli.commands.PurgeCommand;
import io.combline.cli.commands.RecopyCommand;
import io.combline.cli.commands.RunCommand;
import io.combline.cli.commands.SandboxCommand;
import io.combline.cli.commands.ScheduleCommand;
import io.combline.cli.commands.SqlCommand;
import io.combline.cli.commands.StatusCommand;
import io.combline.cli.commands.Subcommand;
import io.combline.cli.commands.SyncCommand;
import io.combline.cli.commands.VerifyCommand;
import io.combline.cli.commands.WaitCommand;
import io.combline.cli.demo.DemoCommand;
import io.combline.cli.logging.LogFormat;
import io.combline.cli.output.Console;
import io.combline.cli.process.Invocation;
import io.combline.cli.process.Resources;
import io.combline.core.ComblineException.Fault;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code combline}. It parses the arguments, and runs the command they name. */
@Command(
    name = "combline",
    description =
        "Keeps tables in Hive and in other targets as live, exact copies of MySQL, MariaDB and PostgreSQL tables.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.VersionProvider.class,
    subcommands = {
      DemoCommand.class,
      InitCommand.class,
      CheckCommand.class,
      SyncCommand.class,
      RunCommand.class,
      StatusCommand.class,
      SqlCommand.class,
      MergeCommand.class,
      VerifyCommand.class,
      RecopyCommand.class,
      AsOfCommand.class,
      ChangesCommand.class,
      PurgeCommand.class,
      WaitCommand.class,
      LifecycleCommand.Pause.class,
      LifecycleCommand.Resume.class,
      LifecycleCommand.Remove.class,
      AcceptCommand.class,
      DdlscanCommand.class,
      ScheduleCommand.class,
      SandboxCommand.class,
      AutoComplete.GenerateCompletion.class,
      HelpCommand.class
    },
    footer = "%nStart with `combline demo`, or with `combline init URL` and `combline sync`.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:success",
      "1:it ran and found a difference, a failed check, a stale table or a held source",
      "2:bad usage or config",
      "3:a failure of an outside system, such as a server that is down",
      "4:a bug in Combline"
    })
public final class Main implements Subcommand.Parent {

  static final class VersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"combline " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }

  // LogFormat.setUp has read these two options already. Here they are checked and documented.
  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Also log each Hive statement, and the details of failures.")
  boolean verbose;

  @Option(
      names = LogFormat.OPTION,
      paramLabel = "FORMAT",
      scope = ScopeType.INHERIT,
      description =
          "text or json, for all that goes to stderr. Default: "
              + LogFormat.VARIABLE
              + " in the environment, or text")
  LogFormat logFormat = LogFormat.TEXT;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The config. It may also follow the command. Default: combline.yaml")
  @Nullable String config;

  private final Invocation invocation;

  public Main(Console console) {
    this.invocation = new Invocation(console);
  }

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    // Some libraries use the JDK's logging, which would write straight to stderr.
    LogManager.getLogManager().reset();
    Main main = new Main(Console.ofProcess(LogFormat.setUp(List.of(args), System.getenv())));
    Runtime.getRuntime().addShutdownHook(new Thread(main::onShutdown));
    System.exit(main.execute(args));
  }

  private void onShutdown() {
    boolean succeeds = invocation.succeedsIfStopped();
    stop();
    // Without this, the signal would set the exit code.
    if (succeeds) {
      Runtime.getRuntime().halt(0);
    }
  }

  @Override
  public Invocation invocation() {
    return invocation;
  }

  @Override
  public int executeNested(String... args) {
    Main nested = new Main(invocation.console());
    invocation.resources().onClose(nested::stop);
    return nested.execute(args);
  }

  /** Commits what was read, and ends the command. Any thread may call it. */
  public void stop() {
    invocation.resources().close();
  }

  /** Runs a command, and returns its exit code. */
  public int execute(String... args) {
    Console console = invocation.console();
    Resources resources = invocation.resources();
    try (resources) {
      CommandLine parser =
          new CommandLine(this)
              .setOut(console.out())
              .setErr(console.err())
              // A password or a query may start with @.
              .setExpandAtFiles(false)
              .setDefaultValueProvider(this::defaultOf)
              .setCaseInsensitiveEnumValuesAllowed(true)
              .setParameterExceptionHandler((e, unused) -> explainUsage(e))
              .setExecutionExceptionHandler((e, command, unused) -> invocation.explain(e));
      return parser.execute(args.length == 0 ? new String[] {"--help"} : args);
    } catch (Error e) {
      // Picocli gives only exceptions to its handler.
      return invocation.explain(e);
    } finally {
      console.out().flush();
    }
  }

  /** A {@code -c} before the command is the default of the command's own. */
  private @Nullable String defaultOf(ArgSpec argument) {
    List<String> names =
        argument instanceof OptionSpec option ? List.of(option.names()) : List.of();
    if (names.contains(LogFormat.OPTION)) {
      return invocation.console().environment().get(LogFormat.VARIABLE);
    }
    return names.contains("-c") ? config : null;
  }

  private int explainUsage(ParameterException e) {
    Console console = invocation.console();
    console.err().println(e.getMessage());
    UnmatchedArgumentException.printSuggestions(e, console.err());
    console.err().printf("See `%s --help`.%n", e.getCommandLine().getCommandSpec().qualifiedName());
    return Fault.USER.exitCode();
  }
}
