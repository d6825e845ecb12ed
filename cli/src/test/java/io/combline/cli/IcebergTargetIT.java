package io.combline.cli;

class IcebergTargetIT extends AbstractTargetIT {
  IcebergTargetIT() {
    super(Lake.jdbc(2));
  }
}
