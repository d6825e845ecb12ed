package io.combline.hive.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Password;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HiveSessionTest {
  @Test
  void serverThatIsDownGivesAShortMessageWithoutPasswords() throws IOException {
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress("127.0.0.1", 0));
      ComblineException failure =
          open("jdbc:hive2://127.0.0.1:" + notListening.getLocalPort() + "/;password=in-the-url");
      assertThat(failure.fault()).isEqualTo(Fault.OUTSIDE);
      assertThat(failure).hasNoCause();
      assertThat(failure.getMessage())
          .hasLineCount(2)
          .contains("Connection refused")
          .doesNotContain("in-the-url", "in-the-config");
    }
  }

  @Test
  void eachLoginAsksForThePassword() throws Exception {
    Iterator<String> values = List.of("first", "second").iterator();
    Password changing =
        new Password() {
          @Override
          public String value() {
            return values.next();
          }

          @Override
          public String hideIn(String message) {
            return message;
          }
        };
    try (ServerSocket hive = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      HiveSettings settings =
          new HiveSettings("jdbc:hive2://127.0.0.1:" + hive.getLocalPort(), "etl", changing);
      for (String expected : List.of("first", "second")) {
        CompletableFuture<?> login = CompletableFuture.runAsync(() -> HiveSession.open(settings));
        try (Socket client = hive.accept()) {
          DataInputStream in = new DataInputStream(client.getInputStream());
          assertThat(saslMessage(in)).isEqualTo("PLAIN");
          assertThat(saslMessage(in)).isEqualTo("\0etl\0" + expected);
        }
        assertThat(login).failsWithin(Duration.ofMinutes(1));
      }
    }
  }

  private static String saslMessage(DataInputStream in) throws IOException {
    in.readByte();
    return new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
  }

  @Test
  void urlWithoutAHostIsTheUsersFault() {
    assertThat(open("jdbc:hive2:///default").fault()).isEqualTo(Fault.USER);
  }

  private static ComblineException open(String url) {
    return catchThrowableOfType(
        ComblineException.class,
        () -> HiveSession.open(new HiveSettings(url, "etl", Password.of("in-the-config"))));
  }
}
