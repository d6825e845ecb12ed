package io.combline.cli.monitor;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.combline.cli.config.Config;
import io.combline.core.ComblineException;
import java.io.IOException;
import java.net.BindException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** An HTTP server that answers GET and HEAD for a few fixed paths. */
final class ReadOnlyServer implements AutoCloseable {
  private static final int DEFAULT_PORT = 9476;

  record Reply(int code, String type, String body) {}

  private final String host;
  private final Map<String, Supplier<Reply>> routes;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  ReadOnlyServer(Config.Monitoring settings, Map<String, Supplier<Reply>> routes) {
    this.host = settings.host();
    this.routes = routes;
    this.server = listen(settings);
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  private static HttpServer listen(Config.Monitoring settings) {
    int port = settings.port().orElse(DEFAULT_PORT);
    try {
      InetAddress address = InetAddress.getByName(settings.host());
      try {
        return HttpServer.create(new InetSocketAddress(address, port), 0);
      } catch (BindException e) {
        if (settings.port().isPresent()) {
          throw e;
        }
        // The default port is taken, but a standby on the same host must still start.
        return HttpServer.create(new InetSocketAddress(address, 0), 0);
      }
    } catch (IOException e) {
      throw ComblineException.user(
          "Cannot serve the status page on %s:%d: %s\nSet monitor.host to an address of this machine, and monitor.port to a free port."
              .formatted(settings.host(), port, e.getMessage()));
    }
  }

  String url() {
    return "http://%s:%d/"
        .formatted(host.contains(":") ? "[" + host + "]" : host, server.getAddress().getPort());
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = reply(exchange);
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", reply.type() + "; charset=utf-8");
      headers.set("Content-Security-Policy", "default-src 'self'");
      headers.set("Cache-Control", "no-store");
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(reply.code(), -1);
        return;
      }
      byte[] body = reply.body().getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(reply.code(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Reply reply(HttpExchange exchange) {
    if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      return refusal(HttpURLConnection.HTTP_BAD_METHOD, "This server only reads.");
    }
    // This guards against DNS rebinding: a web page could reach a loopback server by pointing a
    // host name of its own at it.
    String requestedHost =
        Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Host"), host);
    if (server.getAddress().getAddress().isLoopbackAddress()
        && !List.of(host, "localhost", "127.0.0.1", "[::1]")
            .contains(requestedHost.replaceFirst(":\\d+$", ""))) {
      return refusal(HttpURLConnection.HTTP_FORBIDDEN, "Ask for it as localhost.");
    }
    Supplier<Reply> route = routes.get(exchange.getRequestURI().getPath());
    return route == null
        ? refusal(HttpURLConnection.HTTP_NOT_FOUND, "There are /, /metrics, /health and /live.")
        : route.get();
  }

  private static Reply refusal(int code, String text) {
    return new Reply(code, "text/plain", text + "\n");
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
