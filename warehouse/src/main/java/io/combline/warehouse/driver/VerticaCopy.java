package io.combline.warehouse.driver;

import java.io.InputStream;
import java.sql.Connection;

/**
 * One COPY that takes all of a table's rows. Each COPY makes storage containers, of which Vertica
 * allows a table only about a thousand, so a large table cannot have one for each piece.
 */
final class VerticaCopy implements BulkLoad {
  private final Class<?> type;
  private final Object stream;

  VerticaCopy(Connection connection, String sql) throws ReflectiveOperationException {
    ClassLoader jars = connection.getClass().getClassLoader();
    type = jars.loadClass("com.vertica.jdbc.VerticaCopyStream");
    stream =
        type.getConstructor(jars.loadClass("com.vertica.jdbc.VerticaConnection"), String.class)
            .newInstance(connection, sql);
    type.getMethod("start").invoke(stream);
  }

  @Override
  public long send(InputStream rows) throws ReflectiveOperationException {
    type.getMethod("addStream", InputStream.class).invoke(stream, rows);
    type.getMethod("execute").invoke(stream);
    return 0;
  }

  @Override
  public long finish() throws ReflectiveOperationException {
    return (Long) type.getMethod("finish").invoke(stream);
  }
}
