package io.combline.cli.commands;

import static java.util.stream.Collectors.joining;

import io.combline.changes.StoredSource;
import io.combline.cli.config.ConfigValues;
import io.combline.cli.config.Typos;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.NameRule;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "as-of",
    header = "Make a Hive database that shows a schema as it was at an earlier time.",
    description =
        "It has a view for each table, all at the same transaction. It needs `history` in the config.",
    footer = "%nExample:%n  combline as-of 2026-03-01T00:00:00Z --into shop_march")
public final class AsOfCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Parameters(
      paramLabel = "TIME|SEQNO",
      description = "ISO 8601, in UTC unless it has an offset; or a transaction's number.")
  String point = "";

  @Option(
      names = "--into",
      required = true,
      paramLabel = "DB",
      description = "A new database, or one that as-of made, whose views are replaced.")
  String database = "";

  @Option(
      names = "--schema",
      paramLabel = "NAME",
      description = "As schema or source.schema. Default: the only one with a history.")
  Optional<String> schema = Optional.empty();

  @Override
  public Integer call() throws InterruptedException {
    String into = database.toLowerCase(Locale.ROOT);
    if (!NameRule.tableName(into, Set.of()).equals(into)) {
      throw ComblineException.user(
          "'" + database + "' cannot name a Hive database.\nUse letters, digits and underscores.");
    }
    Optional<Instant> time =
        PastPoints.isSeqno(point) ? Optional.empty() : Optional.of(ConfigValues.instant(point));
    Services services = config.open(invocation());
    AsOf chosen = choose(services);
    StoredSource storage = services.storedSource(chosen.pipeline().context().name());
    AsOf.Result result =
        time.isPresent()
            ? chosen.atTime(time.get(), storage, services.hive(), into)
            : chosen.atSeqno(Long.parseLong(point), services.hive(), into);
    result.warnings().forEach(console().err()::println);
    console()
        .say(
            "%s shows %d tables of %s as of seqno %d."
                .formatted(into, result.views(), chosen, result.seqno()));
    return 0;
  }

  private AsOf choose(Services services) {

    List<AsOf> all =
        services.allPipelines().stream().flatMap(one -> AsOf.choices(one).stream()).toList();
    if (all.isEmpty()) {
      throw ComblineException.user(
          "There is no history yet.\nAdd `history: true` to the config, and run `combline sync`.");
    }
    List<AsOf> found =
        schema
            .map(typed -> Typos.named(typed, all, one -> Stream.of(one.schema(), one.toString())))
            .orElse(all);
    if (found.size() != 1) {
      throw ComblineException.user(
          "%s\nGive --schema one of: %s"
              .formatted(
                  found.isEmpty()
                      ? "There is no history of '" + schema.orElse("") + "'."
                      : "Several schemas have a history.",
                  all.stream().map(AsOf::toString).collect(joining(", "))));
    }
    return found.get(0);
  }
}
