package io.combline.extractor.postgres.server;

import io.combline.core.jdbc.KeepAliveSockets;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Properties;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.postgresql.core.SocketFactoryFactory;
import org.postgresql.util.PSQLException;

/**
 * Makes sockets that keep the driver from sending the JVM's time zone as it logs in. That zone
 * would replace the server's default for the whole session, and only a superuser could look the
 * default up. The driver has no option for this, but it accepts a factory for plain sockets and one
 * for TLS.
 */
public final class ServerZoneSockets extends SSLSocketFactory {
  /** The driver option in which we pass on the TLS factory that the user's URL names. */
  static final String USERS_FACTORY = "usersSslFactory";

  private final Properties options = new Properties();

  public ServerZoneSockets(Properties given) {
    given.stringPropertyNames().forEach(name -> options.setProperty(name, given.getProperty(name)));
    options.setProperty("sslfactory", given.getProperty(USERS_FACTORY));
  }

  @Override
  public Socket createSocket() throws IOException {
    Socket socket =
        new Socket() {
          @Override
          public OutputStream getOutputStream() throws IOException {
            return new TimeZoneRemover(super.getOutputStream());
          }
        };
    return KeepAliveSockets.probing(socket);
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    try {
      Socket secure =
          SocketFactoryFactory.getSslSocketFactory(options)
              .createSocket(plain, host, port, autoClose);
      return new ForwardingSslSocket((SSLSocket) secure) {
        @Override
        public OutputStream getOutputStream() throws IOException {
          return new TimeZoneRemover(secure.getOutputStream());
        }
      };
    } catch (PSQLException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw unused();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort) {
    throw unused();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw unused();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    throw unused();
  }

  @Override
  public String[] getDefaultCipherSuites() {
    throw unused();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    throw unused();
  }

  private static UnsupportedOperationException unused() {
    return new UnsupportedOperationException("The driver connects and sets up its sockets itself");
  }
}
