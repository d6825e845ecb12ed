package io.combline.cli.check;

import io.combline.cli.wiring.Services;
import io.combline.core.model.Finding;
import io.combline.hdfs.io.ObserverReads;
import io.combline.hive.GlueCheck;
import io.combline.hive.HiveCheck;
import io.combline.hive.session.HiveSession;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Tests Hive by itself, and then whether its settings suit the storage and the config. */
final class HiveChecks {
  private HiveChecks() {}

  static List<Finding> run(Services services) {
    List<Finding> findings = new ArrayList<>(HiveCheck.run(services.hive()));
    URI storage = services.storage().location();
    try (HiveSession hive = HiveSession.open(services.hive())) {
      findings.addAll(ObserverReads.checkHive(storage, hive::setting));
      GlueCheck.run(hive::setting, services.config().policy().blocks().interval())
          .ifPresent(findings::add);
    }
    return findings;
  }
}
