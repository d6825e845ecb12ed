package io.combline.core.spi;

/** Takes the progress reports of long jobs. Several threads call it. */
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
