package io.combline.cli.commands;

import io.combline.cli.output.ResultFormat;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.hive.session.HiveRows;
import io.combline.hive.session.HiveScript;
import io.combline.hive.session.HiveSession;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    header = "Run HiveQL and print the results.",
    description = "Runs statements separated by semicolons, and stops at the first that fails.",
    footer = "%nExample:%n  combline sql 'SELECT count(*) FROM main_shop.orders'")
public final class SqlCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Parameters(
      arity = "0..1",
      paramLabel = "SQL",
      description = "The statements. Default: read stdin.")
  Optional<String> script = Optional.empty();

  @Option(names = "-e", paramLabel = "SQL", description = "The same, as Beeline takes them.")
  List<String> scripts = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv or jsonl. BINARY is printed as base64.")
  ResultFormat format = ResultFormat.TABLE;

  @Override
  public Integer call() throws IOException {
    Services services = config.open(invocation());
    script.ifPresent(scripts::add);
    List<String> statements =
        (scripts.isEmpty() ? List.of(readInput()) : scripts)
            .stream().flatMap(text -> HiveScript.split(text).stream()).toList();
    if (statements.isEmpty()) {
      throw ComblineException.user(
          "There is no statement to run.\nGive one in quotes after `sql`, or on stdin.");
    }
    HiveSession session = resources().add(HiveSession.open(services.hive()));
    resources().onClose(session::cancel);
    for (String statement : statements) {
      session.execute(statement, results -> format.print(new HiveRows(results), console().out()));
    }
    return 0;
  }

  private String readInput() throws IOException {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(console().in().readAllBytes());
      return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw ComblineException.user(
          "Cannot read the statements: they are not UTF-8.\nSave them as UTF-8.");
    }
  }
}
