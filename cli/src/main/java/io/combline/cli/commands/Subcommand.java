package io.combline.cli.commands;

import io.combline.cli.output.Console;
import io.combline.cli.process.Invocation;
import io.combline.cli.process.Resources;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** The base class of the commands. {@link #call} returns the exit code. */
@Command(sortOptions = false, sortSynopsis = false)
public abstract class Subcommand implements Callable<Integer> {
  /** The top-level command, as its subcommands see it. */
  public interface Parent {
    Invocation invocation();

    /**
     * Runs another command on the same console, and returns its exit code. Stopping this command
     * stops that one.
     */
    int executeNested(String... args);
  }

  @ParentCommand private @Nullable Parent parent;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  protected final Parent parent() {
    return Objects.requireNonNull(parent);
  }

  protected final Invocation invocation() {
    return parent().invocation();
  }

  protected final Resources resources() {
    return invocation().resources();
  }

  protected final Console console() {
    return invocation().console();
  }
}
