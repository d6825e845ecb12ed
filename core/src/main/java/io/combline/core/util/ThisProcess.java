package io.combline.core.util;

import java.lang.management.ManagementFactory;

/** Names this process for an operator who looks for it. */
public final class ThisProcess {
  /** The JVM's own name is like 812@etl1. */
  public static final String NAME =
      "pid " + ManagementFactory.getRuntimeMXBean().getName().replace("@", " on ");

  private ThisProcess() {}
}
