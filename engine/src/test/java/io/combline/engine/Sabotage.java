package io.combline.engine;

/** A safeguard that is broken on purpose, to show that the simulation notices. */
enum Sabotage {
  NONE,
  /** A second owner's commit replaces the first's. */
  FENCE,
  /** A copy takes the log's changes only from some transactions after its low watermark. */
  LOW_WATERMARK,
  /** Files are deleted as soon as the newest views no longer list them. */
  GRACE_PERIOD
}
