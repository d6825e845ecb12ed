package io.combline.hdfs.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Random;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

class ColumnCompressorTest {
  private final ColumnCompressor compressor = new ColumnCompressor(new PageMemory());

  /** The sizes lie around the largest page that is compressed at once, and a piece's end. */
  @ParameterizedTest
  @ValueSource(ints = {40_000, 1_797_553, 1_797_554, 1_797_555, 2_097_151, 2_097_152, 2_097_153})
  void aPageOfAnySizeIsOneSnappyBlock(int size) throws IOException {
    String phrase = HexFormat.of().formatHex(noise(999));
    byte[] text = phrase.repeat(size / phrase.length() + 2).getBytes(StandardCharsets.US_ASCII);
    BytesInput page = BytesInput.concat(BytesInput.fromInt(7), BytesInput.from(text, 3, size));

    BytesInput compressed = compressor.compress(page);

    assertThat(compressor.getCodecName()).isEqualTo(CompressionCodecName.SNAPPY);
    assertThat(bytes(compressed)).hasSize((int) compressed.size()).hasSizeLessThan(size / 2);
    assertThat(Snappy.uncompress(bytes(compressed))).isEqualTo(bytes(page));
  }

  @ParameterizedTest
  @ValueSource(ints = {1_797_558, 3_000_000})
  void noiseIsLeftAsItIs(int size) throws IOException {
    BytesInput page = BytesInput.from(noise(size));

    assertThat(compressor.compress(page)).isSameAs(page);
    assertThat(compressor.getCodecName()).isEqualTo(CompressionCodecName.UNCOMPRESSED);
  }

  private static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  private static byte[] bytes(BytesInput input) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    input.writeAllTo(out);
    return out.toByteArray();
  }
}
