package io.combline.engine;

/**
 * The things that happen by chance in a simulation. Each seed leaves some out and stresses others.
 */
enum Hazard {
  // These may happen at each step.
  TRANSACTION(0.15),
  DDL(0.015),
  LOG_PURGE(0.0005),
  QUERY(0.05),
  REQUEST(0.006),
  NEW_PROCESS(0.01),
  STOP(0.001),
  // These two may happen to each new process, and the third to each commit.
  HIVE_SWITCH(0.15),
  EXPIRED_BASE(0.1),
  CHECKPOINT(0.15),
  // These may happen before and after each call of a server.
  OTHER_TASK(0.05),
  FREEZE(0.0003),
  DEATH(0.0004),
  STORAGE_ERROR(0.002),
  SOURCE_ERROR(0.004),
  READER_ERROR(0.02);

  final double chance;

  Hazard(double chance) {
    this.chance = chance;
  }
}
