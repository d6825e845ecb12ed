package io.combline.sandbox;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Finds free ports on the loopback address. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";

  // The system gives clients only higher ports, so a restart finds its ports free.
  private static final int LOWEST = 15_000;
  private static final int HIGHEST = 32_000;

  private Ports() {}

  @SuppressWarnings("AddressSelection") // A literal has only one address.
  public static InetSocketAddress address(int port) {
    return new InetSocketAddress(LOOPBACK, port);
  }

  /** The first of {@code count} free ports in a row. */
  static int freeRange(int count) {
    return ThreadLocalRandom.current()
        .ints(1000, LOWEST / count, HIGHEST / count)
        .map(slot -> slot * count)
        .filter(first -> firstTaken(first, count).isEmpty())
        .findFirst()
        .orElseThrow(
            () ->
                new SandboxException(
                    "Cannot find a free port on %s between %d and %d."
                        .formatted(LOOPBACK, LOWEST, HIGHEST)));
  }

  static OptionalInt firstTaken(int first, int count) {
    return IntStream.range(first, first + count).filter(port -> !isFree(port)).findFirst();
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(address(port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
