package io.combline.cli;

class MariaDbTargetIT extends AbstractTargetIT {
  MariaDbTargetIT() {
    super(Mart.mariaDb());
  }
}
