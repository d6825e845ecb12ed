package io.combline.extractor.postgres.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An interrupted thread cannot pause, which lets these tests see a pause without a clock. */
class BatchingInputStreamTest {
  private static final int READS = 20 * BatchingInputStream.SMALL_READS;

  private final byte[] buffer = new byte[1 << 17];

  private static InputStream inPieces(byte[] data, int pieceBytes) {
    return new BatchingInputStream(
        new ByteArrayInputStream(data) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            return super.read(into, offset, Math.min(length, pieceBytes));
          }
        });
  }

  @AfterEach
  void forgetTheInterrupt() {
    Thread.interrupted();
  }

  private void readInterrupted(int pieceBytes) throws IOException {
    InputStream in = inPieces(new byte[READS * pieceBytes], pieceBytes);
    Thread.currentThread().interrupt();
    for (int i = 0; i < READS; i++) {
      assertThat(in.read(buffer)).isEqualTo(pieceBytes);
    }
  }

  @Test
  void pausesWhenSmallPiecesComeQuickly() {
    assertThatThrownBy(() -> readInterrupted(200)).isInstanceOf(InterruptedIOException.class);
  }

  @Test
  void neverPausesWhileMuchIsWaiting() throws IOException {
    readInterrupted(1 << 16);
  }

  @Test
  void passesEveryByteOn() throws IOException {
    byte[] data = new byte[10_000];
    new Random(1).nextBytes(data);
    assertThat(inPieces(data, 99).readAllBytes()).isEqualTo(data);
  }
}
