package io.combline.cli;

import java.io.Closeable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** Iceberg's own REST server, in front of another catalog. */
final class RestCatalog implements AutoCloseable {
  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final Catalog store;

  RestCatalog(Lake behind) throws Exception {
    store = CatalogUtil.buildIcebergCatalog("store", behind.catalog(), new Configuration());
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(store))), "/*");
    server.setHandler(context);
    server.start();
  }

  String uri() {
    return "http://127.0.0.1:" + server.getURI().getPort();
  }

  Lake lake(int format) {
    return new Lake(Map.of("type", "rest", "uri", uri()), 0, 0, "", format);
  }

  @Override
  public void close() throws Exception {
    try (Closeable closed = (Closeable) store) {
      server.stop();
    }
  }
}
