package io.combline.cli.commands;

import io.combline.cli.output.SyncReport;
import io.combline.cli.wiring.Services;
import io.combline.core.model.Finding;
import io.combline.core.model.Request;
import io.combline.core.model.ServerIdentity;
import io.combline.core.spi.UnknownServerException;
import io.combline.engine.Pipeline;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "accept",
    header = "Accept the server that a held source's URL now leads to, and copy its tables.",
    description =
        "A source is held while its server is neither the known one nor provably its successor, or while another installation has its PostgreSQL slot. This copies every table from the new server. Tables that the new server lacks are kept as dropped tables.")
public final class AcceptCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Parameters(paramLabel = "SOURCE", description = "Its name in the config.")
  String source = "";

  @Override
  public Integer call() throws InterruptedException {
    Services services = config.open(invocation());
    String name = source.toLowerCase(Locale.ROOT);
    if (!services.sourceNames().contains(name)) {
      throw services.noSuchSource(source);
    }
    try {
      services.requireKnownServer(name);
      console().say(name + " is not held, so there is nothing to accept.");
      return 0;
    } catch (UnknownServerException e) {
      return accept(services, name);
    }
  }

  private int accept(Services services, String name) throws InterruptedException {
    for (Finding finding : services.source(name).check()) {
      finding.requirePassed(name);
    }
    Pipeline pipeline = services.pipelines(List.of(name)).get(0);
    ServerIdentity server = services.source(name).identity();
    pipeline.perform(new Request(Request.Kind.ACCEPT, List.of(), Map.of(), server.id()));
    console().say(name + " now follows " + server + ".");
    return SyncReport.print(pipeline, console());
  }
}
