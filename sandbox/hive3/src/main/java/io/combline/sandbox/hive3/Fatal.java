package io.combline.sandbox.hive3;

import org.apache.commons.lang3.exception.ExceptionUtils;

/** Ends the JVM when some work fails, since the servers' own threads would keep it alive. */
final class Fatal {
  interface Work {
    void run() throws Exception;
  }

  private Fatal() {}

  static void unless(Work succeeds) {
    try {
      succeeds.run();
    } catch (Throwable e) {
      System.err.println(
          "[ERROR] "
              + ExceptionUtils.getRootCauseMessage(e)
              + "\n"
              + ExceptionUtils.getStackTrace(e));
      Runtime.getRuntime().halt(1);
    }
  }
}
