package io.combline.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The programs of one installed database server. */
interface DatabaseEngine {
  String title();

  /** The JDBC scheme, which also starts the names of its files. */
  String scheme();

  String user();

  /** Fills an empty data folder. Its parent may take other files. */
  void initialize(Path data, Path log) throws IOException;

  /** Returns once the server takes connections. */
  ServerProcess start(Path data, int port, Path log) throws IOException;

  /** The command that runs the SQL on its standard input, and fails at the first error. */
  List<String> client(int port, String database);
}
