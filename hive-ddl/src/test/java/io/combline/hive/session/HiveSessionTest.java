package io.combline.hive.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Password;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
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
  void urlWithoutAHostIsTheUsersFault() {
    assertThat(open("jdbc:hive2:///default").fault()).isEqualTo(Fault.USER);
  }

  private static ComblineException open(String url) {
    return catchThrowableOfType(
        ComblineException.class,
        () -> HiveSession.open(new HiveSettings(url, "etl", Password.of("in-the-config"))));
  }
}
