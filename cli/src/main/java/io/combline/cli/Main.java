package io.combline.cli;

import io.combline.cli.demo.DemoCommand;
import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.util.Bugs;
import io.combline.sandbox.SandboxException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.logging.LogManager;
import org.slf4j.LoggerFactory;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** One invocation of {@code combline}: picks the command, and turns failures into exit codes. */
@Command(
    name = "combline",
    description =
        "Keeps tables in Hive and in SQL warehouses as live, exact copies of MySQL, MariaDB and PostgreSQL tables.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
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
      PurgeCommand.class,
      WaitCommand.class,
      SwitchCommands.Pause.class,
      SwitchCommands.Resume.class,
      SwitchCommands.Remove.class,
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
      "0:done",
      "1:it ran and found a difference, a failed check, a stale table or a held source",
      "2:bad usage or config",
      "3:an outside failure",
      "4:a bug in Combline"
    })
public final class Main {
  private static final int INTERRUPTED = 130;

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"combline " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Also log each Hive statement, and the details of failures.")
  boolean verbose;

  private final Console console;
  private final Resources resources = new Resources();
  private volatile boolean endless;

  public Main(Console console) {
    this.console = console;
  }

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    // Some libraries log through the JDK, straight to stderr.
    LogManager.getLogManager().reset();
    // Before the first logger is made, which is before the arguments are parsed.
    if (List.of(args).contains("--verbose")) {
      System.setProperty("org.slf4j.simpleLogger.log.io.combline", "debug");
    }
    Main main = new Main(Console.ofProcess());
    Runtime.getRuntime().addShutdownHook(new Thread(main::onShutdown));
    System.exit(main.execute(args));
  }

  private void onShutdown() {
    boolean endsWell = endless && !resources.closed();
    stop();
    // Otherwise the signal would set the exit code.
    if (endsWell) {
      Runtime.getRuntime().halt(0);
    }
  }

  public Console console() {
    return console;
  }

  public Resources resources() {
    return resources;
  }

  /** For a command that has no end of its own, so that being stopped is its success. */
  public void runsUntilStopped() {
    endless = true;
  }

  /** From any thread: commits what was read, and ends the command. */
  public void stop() {
    resources.close();
  }

  public int execute(String... args) {
    try (resources) {
      CommandLine parser =
          new CommandLine(this)
              .setOut(console.out())
              .setErr(console.err())
              // A password or a query may start with @.
              .setExpandAtFiles(false)
              .setCaseInsensitiveEnumValuesAllowed(true)
              .setParameterExceptionHandler((e, unused) -> explainUsage(e))
              .setExecutionExceptionHandler((e, command, unused) -> explain(e));
      return parser.execute(args.length == 0 ? new String[] {"--help"} : args);
    } catch (OutOfMemoryError e) {
      return explain(e);
    } finally {
      console.out().flush();
    }
  }

  private int explainUsage(ParameterException e) {
    console.err().println(e.getMessage());
    UnmatchedArgumentException.printSuggestions(e, console.err());
    console.err().printf("See `%s --help`.%n", e.getCommandLine().getCommandSpec().qualifiedName());
    return Fault.USER.exitCode();
  }

  /** Prints a failure, and gives its exit code. */
  int explain(Throwable failure) {
    LoggerFactory.getLogger(Main.class).debug("The failure", failure);
    console.out().flush();
    if ((resources.closed() && !(failure instanceof Error))
        || failure instanceof CancellationException) {
      return endless ? 0 : INTERRUPTED;
    }
    if (failure instanceof ComblineException known) {
      console.err().println(known.getMessage());
      return known.fault().exitCode();
    }
    if (failure instanceof SandboxException) {
      console.err().println(failure.getMessage());
    } else if (Bugs.isOutOfMemory(failure)) {
      console
          .err()
          .printf(
              "Combline ran out of its %,d MiB of memory. Nothing is lost.%n"
                  + "Give it more, as in COMBLINE_OPTS=-Xmx4g, and run it again.%n",
              Runtime.getRuntime().maxMemory() >> 20);
    } else {
      console.err().println("Combline met a fault of its own. Please report it, with these lines:");
      failure.printStackTrace(console.err());
      return Fault.INTERNAL.exitCode();
    }
    return Fault.OUTSIDE.exitCode();
  }
}
