package io.combline.cli;

import org.junit.jupiter.api.Tag;

/** {@link KuduIT} has the quick tests. */
@Tag("long")
class KuduTargetIT extends AbstractTargetIT {
  KuduTargetIT() {
    super(new KuduMart());
  }
}
