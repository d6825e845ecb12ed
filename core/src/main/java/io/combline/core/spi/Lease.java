package io.combline.core.spi;

/**
 * Elects the owner of a source: the one process that works on it. The lease only saves effort. Two
 * owners can do no harm, because {@link CommitWriter} fences all but one.
 */
public interface Lease {
  /** Takes the lease if it is free, or if repeated calls have seen no renewal for five seconds. */
  boolean tryAcquire();

  /**
   * Shows that this owner is alive.
   *
   * @throws DeposedException if another process has taken the lease
   */
  void renew();

  void release();
}
