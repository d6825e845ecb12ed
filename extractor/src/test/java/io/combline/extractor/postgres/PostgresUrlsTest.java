package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.jdbc.PostgresUrls;
import java.net.URL;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.postgresql.jdbc.SslMode;

class PostgresUrlsTest {
  private static final String URL = "jdbc:postgresql://db1/shop";

  @ParameterizedTest
  @CsvSource({
    "'', PREFER",
    "?password=tls;ssl!, PREFER",
    "?ssl, VERIFY_FULL",
    "?SSL=true, VERIFY_FULL",
    "?sslMode=verify-full, VERIFY_FULL",
    "?slot=a&ssl-mode=REQUIRE, REQUIRE",
    "?ssl_mode=disable, DISABLE",
    "?sslmode=require&sslRootCert=ca.pem, VERIFY_CA"
  })
  void theDriverGetsTheModeThatWasMeant(String options, SslMode mode) throws Exception {
    assertThat(SslMode.of(Driver.parseURL(PostgresUrls.checked("main", URL + options), null)))
        .isEqualTo(mode);
  }

  @ParameterizedTest
  @CsvSource({
    "?password=hunter2;sslmode=require, separator",
    "?password=hunter2&amp;sslmode=require, separator",
    "?password=hunter2?sslmode=require, separator",
    ";sslmode=require, separator",
    "&sslmode=require, separator",
    "?useSSL=true&password=hunter2, no option useSSL",
    "?password=a&sslhunter2, after the password",
    "?sslpassword=a&tlshunter2, after the password",
    "?password=a&ssl=hunter2, its value of ssl",
    "?password=a&sslmode=hunter2, no such sslmode",
    "?sslCa=ca.pem, no option sslCa",
    "?ssl=1, ssl=1",
    "?sslmode=VERIFY_IDENTITY, no sslmode verify_identity",
    "?sslmode=require&sslMode=disable, twice",
    "?sslrootcert=ca.pem, ignores sslrootcert",
    "?ssl=true&sslmode=prefer, ignores ssl",
    "?sslmode=disable&sslcert=me.pem, ignores sslcert",
    "?sslmode=verify-ca&sslfactory=org.postgresql.ssl.NonValidatingFactory, sslfactory"
  })
  void whatTheDriverWouldIgnoreIsRefused(String options, String cause) {
    assertThatThrownBy(() -> PostgresUrls.checked("main", URL + options))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void eachTlsOptionOfTheDriverIsKnown() {
    Stream.of(PGProperty.values())
        .map(PGProperty::getName)
        .filter(name -> name.matches("ssl.+") && !name.equals("sslmode"))
        .forEach(
            name ->
                assertThat(
                        PostgresUrls.checked(
                            "main", URL + "?ssl&" + name.toUpperCase(Locale.ROOT) + "=x"))
                    .contains(name + "=x"));
  }
}
