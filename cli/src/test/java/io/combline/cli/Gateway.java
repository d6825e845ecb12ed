package io.combline.cli;

import io.combline.sandbox.Ensemble;
import io.combline.sandbox.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.http.Header;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpMessage;
import org.apache.http.HttpResponse;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.impl.bootstrap.HttpServer;
import org.apache.http.impl.bootstrap.ServerBootstrap;
import org.apache.http.ssl.SSLContexts;
import org.apache.http.util.EntityUtils;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TMemoryInputTransport;

/**
 * Does for a HiveServer2 what Knox would: it ends TLS, checks the password, keeps the server's
 * cookies to itself, and serves under another path. It also shows what is sent, and loses answers.
 */
final class Gateway implements AutoCloseable {
  static final String PATH = "gateway/default/hive";
  static final String PASSWORD = "gate-s3cret";

  private final HttpServer server;
  private final HttpClient client;
  private final URI hive;
  private final List<String> statements = new CopyOnWriteArrayList<>();
  private final AtomicReference<Predicate<String>> toLose = new AtomicReference<>();

  Gateway(Path keyStore, int hivePort) throws IOException, GeneralSecurityException {
    char[] password = Ensemble.STORE_PASSWORD.toCharArray();
    SSLContext tls =
        SSLContexts.custom()
            .loadKeyMaterial(keyStore.toFile(), password, password)
            .loadTrustMaterial(keyStore.toFile(), password)
            .build();
    hive = URI.create("https://%s:%d/cliservice".formatted(Ports.LOOPBACK, hivePort));
    client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).sslContext(tls).build();
    server =
        ServerBootstrap.bootstrap()
            .setLocalAddress(InetAddress.getLoopbackAddress())
            .setSslContext(tls)
            .registerHandler("/" + PATH, (request, response, context) -> serve(request, response))
            .create();
    server.start();
  }

  int port() {
    return server.getLocalPort();
  }

  /** The statements that have passed, in order. */
  List<String> statements() {
    return statements;
  }

  /**
   * Passes the next such call on, and then closes the connection without answering. A call is given
   * as its statement, or else as its name, such as {@code FetchResults}.
   */
  void loseAnswerTo(Predicate<String> call) {
    toLose.set(call);
  }

  boolean hasLostIt() {
    return toLose.get() == null;
  }

  private void serve(HttpMessage request, HttpResponse response) throws IOException {
    byte[] body = EntityUtils.toByteArray(((HttpEntityEnclosingRequest) request).getEntity());
    Header login = request.getFirstHeader("Authorization");
    if (login == null || !decode(login.getValue()).endsWith(":" + PASSWORD)) {
      response.setStatusCode(401);
      return;
    }
    try {
      String call = note(body);
      var answer =
          client.send(
              HttpRequest.newBuilder(hive)
                  .header(login.getName(), login.getValue())
                  .header("Content-Type", "application/x-thrift")
                  .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                  .build(),
              BodyHandlers.ofByteArray());
      Predicate<String> doomed = toLose.get();
      if (doomed != null && doomed.test(call) && toLose.compareAndSet(doomed, null)) {
        throw new IOException("The answer is lost");
      }
      response.setStatusCode(answer.statusCode());
      response.setEntity(new ByteArrayEntity(answer.body()));
    } catch (InterruptedException | TException e) {
      throw new IOException(e);
    }
  }

  private static String decode(String basicLogin) {
    byte[] text = Base64.getDecoder().decode(basicLogin.substring("Basic ".length()));
    return new String(text, StandardCharsets.UTF_8);
  }

  private String note(byte[] request) throws TException {
    TBinaryProtocol thrift = new TBinaryProtocol(new TMemoryInputTransport(request));
    String name = thrift.readMessageBegin().name;
    if (!name.equals("ExecuteStatement")) {
      return name;
    }
    TCLIService.ExecuteStatement_args arguments = new TCLIService.ExecuteStatement_args();
    arguments.read(thrift);
    statements.add(arguments.getReq().getStatement());
    return arguments.getReq().getStatement();
  }

  @Override
  public void close() {
    server.shutdown(0, TimeUnit.SECONDS);
  }
}
