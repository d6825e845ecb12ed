package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.ComblineException;
import io.combline.core.model.TargetSettings;
import io.combline.kudu.KuduDefinition;
import java.nio.file.Path;
import java.util.List;

/** Reads the keys of a Kudu cluster. */
final class KuduTargetType implements TargetType {
  private static final String EXAMPLE = "`masters: [kudu1:7051, kudu2:7051, kudu3:7051]`";

  @Override
  public String name() {
    return "kudu";
  }

  @Override
  public List<String> keys() {
    return List.of("masters", "prefix");
  }

  @Override
  public TargetDefinition read(Section target, TargetSettings settings, Path file) {
    List<String> masters = target.list("masters", KuduTargetType::master);
    if (masters.isEmpty()) {
      throw target.errorAt(
          "masters", "targets." + settings.name() + ".masters is missing.", "Add " + EXAMPLE + ".");
    }
    return new KuduDefinition(
        settings, masters, target.parsed("prefix", TargetsReader::prefix).orElse(""));
  }

  private static String master(String typed) {
    if (!typed.matches("[\\w.-]+(:\\d{1,5})?")) {
      throw ComblineException.user(
          "'" + typed + "' is not the address of a Kudu master.\nWrite them like " + EXAMPLE + ".");
    }
    return typed;
  }
}
