package io.combline.extractor.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.ByteArrayCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.tls.MariaDbX509DeferredIdentityTrustManager;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.export.SslMode;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;
import org.mariadb.jdbc.plugin.tls.TlsSocketPluginLoader;

/** A connection that logs in as a replica does, and asks for the binary log. */
public final class ReplicaConnection implements AutoCloseable {
  /** How long a read of the log's stream blocks before it throws a timeout. */
  public static final int POLL_MILLIS = 20;

  private static final long HEARTBEAT_NANOS = 200_000_000;
  private static final byte DUMP_COMMAND = 0x12;
  private static final int STOP_AT_END = 1;
  private static final int SEND_ANNOTATIONS = 2;
  private static final int FIRST_READER_ID = 1 << 30;

  private final Socket plain = new Socket();
  private final PacketChannel channel;
  private Socket socket = plain;
  private boolean mariaDb;

  /**
   * The server disconnects the older of two readers with the same id, so ours is random. It is also
   * high, since real replicas' ids tend to be low.
   */
  private final int readerId =
      ThreadLocalRandom.current().nextInt(FIRST_READER_ID, Integer.MAX_VALUE);

  public ReplicaConnection(SourceServer server) throws IOException {
    try {
      Configuration settings = server.configuration();
      plain.setTcpNoDelay(true);
      plain.setSoTimeout(settings.connectTimeout());
      HostAddress address = settings.addresses().get(0);
      plain.connect(new InetSocketAddress(address.host, address.port), settings.connectTimeout());
      channel =
          settings.allowPublicKeyRetrieval()
              ? new PacketChannel(plain)
              : new WithoutKeyRetrieval(plain);
      logIn(server);
    } catch (IOException e) {
      close();
      throw e;
    } catch (SQLException | GeneralSecurityException | IllegalArgumentException e) {
      close();
      throw new IOException(e.getMessage(), e);
    }
  }

  /** Parses the error in a packet that starts with 0xFF. */
  public static ServerException error(byte[] packet) throws IOException {
    ErrorPacket error = new ErrorPacket(Arrays.copyOfRange(packet, 1, packet.length));
    return new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
  }

  private void logIn(SourceServer server)
      throws IOException, SQLException, GeneralSecurityException {
    GreetingPacket greeting = new GreetingPacket(answer());
    mariaDb = greeting.getServerVersion().contains("MariaDB");
    boolean offersTls = (greeting.getServerCapabilities() & ClientCapabilities.SSL) != 0;
    Configuration settings = server.configuration(offersTls);
    if (settings.sslMode() != SslMode.DISABLE) {
      if (!offersTls) {
        throw new IOException("the server offers no TLS");
      }
      SSLRequestCommand request = new SSLRequestCommand();
      request.setCollation(greeting.getServerCollation());
      channel.write(request);
      secure(settings, greeting.getThreadId());
    }
    String password = Objects.requireNonNullElse(settings.password(), "");
    new Authenticator(greeting, channel, null, settings.user(), password).authenticate();
    channel.authenticationComplete();
    for (String side : List.of("master", "source")) {
      execute(
          "SET @%1$s_binlog_checksum = 'CRC32', @%1$s_heartbeat_period = %2$d"
              .formatted(side, HEARTBEAT_NANOS));
    }
    execute("SET @mariadb_slave_capability = 4, SESSION net_write_timeout = 3600");
  }

  /** Takes keys and trust from the JDBC driver, so that both connections obey the same options. */
  private void secure(Configuration settings, long threadId)
      throws IOException, SQLException, GeneralSecurityException {
    HostAddress address = settings.addresses().get(0);
    TlsSocketPlugin plugin = TlsSocketPluginLoader.get(settings.tlsSocketType());
    ExceptionFactory errors = new ExceptionFactory(settings, address);
    TrustManager[] trust = plugin.getTrustManager(settings, errors, address);
    SSLContext context = SSLContext.getInstance("TLS");
    // This trust manager defers its decision to the driver's own login, which does not run here.
    // The JVM's default is used instead.
    boolean deferred = trust[0] instanceof MariaDbX509DeferredIdentityTrustManager;
    context.init(plugin.getKeyManager(settings, errors), deferred ? null : trust, null);
    SSLSocket secured =
        (SSLSocket)
            context.getSocketFactory().createSocket(plain, address.host, address.port, true);
    if (settings.enabledSslProtocolSuites() != null) {
      secured.setEnabledProtocols(settings.enabledSslProtocolSuites().split("[,;\\s]+"));
    }
    if (settings.enabledSslCipherSuites() != null) {
      secured.setEnabledCipherSuites(settings.enabledSslCipherSuites().split("[,;\\s]+"));
    }
    channel.upgradeToSSL(unused -> secured, null);
    socket = secured;

    if (settings.sslMode() == SslMode.VERIFY_FULL) {
      plugin.verify(address.host, secured.getSession(), threadId);
    }
  }

  /** Returns the protocol, such as TLSv1.3, or "" if the connection is not encrypted. */
  public String tlsVersion() {
    return socket instanceof SSLSocket secured ? secured.getSession().getProtocol() : "";
  }

  public boolean isLoopback() {
    return plain.getInetAddress().isLoopbackAddress();
  }

  /** Requests the log from a file and offset on, and returns its packets. */
  public InputStream fromOffset(String file, long offset, boolean stopAtEnd) throws IOException {
    byte[] name = file.getBytes(UTF_8);
    ByteBuffer request = ByteBuffer.allocate(11 + name.length).order(ByteOrder.LITTLE_ENDIAN);
    int flags = (stopAtEnd ? STOP_AT_END : 0) | (mariaDb ? SEND_ANNOTATIONS : 0);
    request.put(DUMP_COMMAND).putInt((int) offset).putShort((short) flags);
    return request(new ByteArrayCommand(request.putInt(readerId).put(name).array()));
  }

  /** Requests MySQL's log without the transactions in a GTID set. */
  public InputStream without(String gtids) throws IOException {
    return request(new DumpBinaryLogGtidCommand(readerId, "", 4, new GtidSet(gtids)));
  }

  /** Requests MariaDB's log after the given transaction of each domain. */
  public InputStream after(String gtids, boolean stopAtEnd) throws IOException {
    execute("SET @slave_connect_state = '" + gtids + "'");
    return fromOffset("", 4, stopAtEnd);
  }

  private InputStream request(Command command) throws IOException {
    channel.write(command);
    socket.setSoTimeout(POLL_MILLIS);
    return socket.getInputStream();
  }

  private void execute(String sql) throws IOException {
    channel.write(new QueryCommand(sql));
    answer();
  }

  private byte[] answer() throws IOException {
    byte[] packet = channel.read();
    if (packet.length > 0 && packet[0] == (byte) 0xFF) {
      throw error(packet);
    }
    return packet;
  }

  /** Closes the connection. Any thread may call it. */
  @Override
  public void close() {
    try {
      plain.close();
    } catch (IOException alreadyBroken) {
      // The socket is closed either way.
    }
  }

  /**
   * Refuses to fetch the server's RSA key. The library has no option for that, and asks for the key
   * whenever a login without TLS needs it.
   */
  private static final class WithoutKeyRetrieval extends PacketChannel {
    private static final byte[] KEY_REQUEST = {2};

    WithoutKeyRetrieval(Socket socket) throws IOException {
      super(socket);
    }

    @Override
    public void write(Command command) throws IOException {
      if (!isSSL() && Arrays.equals(command.toByteArray(), KEY_REQUEST)) {
        throw new IOException("the server's RSA public key is not available");
      }
      super.write(command);
    }
  }
}
