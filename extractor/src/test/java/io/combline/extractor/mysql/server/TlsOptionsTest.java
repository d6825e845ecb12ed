package io.combline.extractor.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each option that looks like one for TLS is honoured or refused. */
class TlsOptionsTest {
  private static ServerUrl parse(String scheme, String options) {
    return ServerUrl.parse("main", "jdbc:" + scheme + "://db1/shop?" + options);
  }

  @ParameterizedTest
  @CsvSource({
    "mysql, useUnicode=true, prefer",
    "mysql, password=a;b=c, prefer",
    "mysql, tlsVersions=TLSv1.3, prefer",
    "mysql, useSSL=false, disable",
    "mysql, useSSL=false&allowPublicKeyRetrieval=true, disable",
    "mysql, sslMode=DISABLED, disable",
    "mysql, ssl-mode=REQUIRED, trust",
    "mysql, ssl_mode=VERIFY_IDENTITY, verify-full",
    "mysql, ssl=true, trust",
    "mysql, sslMode=PREFERRED&useSSL=true, trust",
    "mariadb, sslMode=PREFERRED&ssl=true, trust",
    "mysql, sslMode=REQUIRED&useSSL=false, trust",
    "mysql, requireSSL=true, trust",
    "mysql, useUnicode=true&amp;sslMode=REQUIRED, trust",
    "mysql, keyStore=client.p12, trust",
    "mysql, serverSslCert=ca.pem, verify-ca",
    "mysql, ssl-ca=ca.pem, verify-ca",
    "mysql, sslMode=REQUIRED&trustCertificateKeyStoreUrl=file:ca.p12, verify-ca",
    "mysql, sslMode=PREFERRED&verifyServerCertificate=true, verify-ca",
    "mysql, ssl-verify-server-cert, verify-full",
    "mariadb, useSsl=true, verify-full",
    "mariadb, useSsl=true&disableSslHostnameVerification=true, verify-ca",
    "mariadb, useSsl=true&trustServerCertificate=true, trust"
  })
  void honoured(String scheme, String options, String mode) {
    assertThat(parse(scheme, options).tlsMode()).isEqualTo(mode);
  }

  @ParameterizedTest
  @CsvSource({
    "useUnicode=true;sslMode=REQUIRED, another separator",
    "useUnicode=true?sslMode=REQUIRED, another separator",
    "password=hunter2;ssl=true, another separator",
    "sslrootcert=ca.pem, sslrootcert",
    "tls=true, tls",
    "encrypt=true, encrypt",
    "serverRSAPublicKeyFile=key.pem, serverRSAPublicKeyFile",
    "password=a&tlshunter2, after the password",
    "keyStorePassword=a&tlshunter2, after the password",
    "sslMode=REQUIRED&ssl-mode=DISABLED, twice",
    "sslMode=DISABLED&useSSL=true, turns TLS off",
    "sslMode=DISABLED&ssl=true, turns TLS off",
    "useSSL=false&sslCa=ca.pem, turns TLS off"
  })
  void refused(String options, String text) {
    assertThatThrownBy(() -> parse("mysql", options))
        .isInstanceOf(ComblineException.class)
        .hasMessageContaining(text)
        .hasMessageNotContaining("hunter2");
  }
}
