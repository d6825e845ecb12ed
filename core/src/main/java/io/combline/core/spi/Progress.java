package io.combline.core.spi;

/** Where long jobs say how far they are. Called from several threads. */
public interface Progress {
  Progress NONE =
      new Progress() {
        @Override
        public void show(String job, long count, String unit, double fraction) {}

        @Override
        public void end(String job) {}
      };

  /**
   * @param fraction an estimate of how much is done, from 0 to 1
   */
  void show(String job, long count, String unit, double fraction);

  void end(String job);
}
