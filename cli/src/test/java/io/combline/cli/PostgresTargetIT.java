package io.combline.cli;

class PostgresTargetIT extends AbstractTargetIT {
  PostgresTargetIT() {
    super(Mart.postgres());
  }
}
