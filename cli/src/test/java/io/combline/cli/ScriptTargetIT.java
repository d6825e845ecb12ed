package io.combline.cli;

import org.junit.jupiter.api.Tag;

/** Each batch starts a JVM for the script. {@link ScriptBatchesIT} has the quick tests. */
@Tag("long")
class ScriptTargetIT extends AbstractTargetIT {
  ScriptTargetIT() {
    super(new ScriptedPostgres(Mart.postgres()));
  }
}
