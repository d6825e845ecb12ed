package io.combline.extractor.mysql.value;

import static java.util.stream.Collectors.joining;

import io.combline.extractor.mysql.event.Bytes;
import java.util.List;
import java.util.stream.IntStream;

/** Prints MariaDB's INET4 and INET6 as it does. */
final class Addresses {
  private static final int WORDS = 8;

  private Addresses() {}

  /** Prints the last four bytes as an IPv4 address. */
  static String inet4(byte[] bytes) {
    return IntStream.range(bytes.length - 4, bytes.length)
        .mapToObj(i -> Integer.toString(bytes[i] & 0xFF))
        .collect(joining("."));
  }

  /**
   * Prints an IPv6 address. As in MariaDB, the first of the longest runs of zeros is left out, even
   * a run of one.
   */
  static String inet6(byte[] bytes) {
    List<String> words =
        IntStream.range(0, WORDS)
            .mapToObj(i -> Long.toHexString(Bytes.bigEndian(bytes, 2 * i, 2)))
            .toList();
    int gapStart = 0;
    int gapLength = 0;
    int run = 0;
    for (int i = 0; i < WORDS; i++) {
      run = words.get(i).equals("0") ? run + 1 : 0;
      if (run > gapLength) {
        gapLength = run;
        gapStart = i + 1 - run;
      }
    }
    if (gapLength == 0) {
      return String.join(":", words);
    }
    if (gapStart == 0 && (gapLength == 6 || (gapLength == 5 && words.get(5).equals("ffff")))) {
      return (gapLength == 6 ? "::" : "::ffff:") + inet4(bytes);
    }
    return String.join(":", words.subList(0, gapStart))
        + "::"
        + String.join(":", words.subList(gapStart + gapLength, WORDS));
  }
}
