package io.combline.core.jdbc;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;

/**
 * Sockets that notice a cut network in two minutes, where Linux takes two hours. They are for
 * statements that may take any time, and so can have no timeout. PostgreSQL's driver has no options
 * for this, but takes a factory's name.
 */
public class KeepAliveSockets extends SocketFactory {
  public static final int IDLE_SECONDS = 60;
  public static final int INTERVAL_SECONDS = 10;
  public static final int PROBES = 6;

  @Override
  public Socket createSocket() throws IOException {
    return probing(new Socket());
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return probing(new Socket(host, port));
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return probing(new Socket(host, port, local, localPort));
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return probing(new Socket(host, port));
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return probing(new Socket(host, port, local, localPort));
  }

  /** Has a socket probe its peer while it is idle, and returns it. */
  public static Socket probing(Socket socket) throws IOException {
    socket.setKeepAlive(true);
    return socket
        .setOption(ExtendedSocketOptions.TCP_KEEPIDLE, IDLE_SECONDS)
        .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, INTERVAL_SECONDS)
        .setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, PROBES);
  }
}
