package io.combline.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What differs between running MariaDB and running MySQL. */
enum Flavor {
  MARIADB("MariaDB", "mariadb", "--bootstrap") {
    @Override
    List<String> options() {
      // Generating a certificate would take seconds at every start.
      return List.of("--skip-ssl");
    }

    // This is mariadb-install-db's SQL, without the help tables and the anonymous user.
    @Override
    String initialSql(Path home) throws IOException {
      StringBuilder sql = new StringBuilder("CREATE DATABASE mysql;\nUSE mysql;\n");
      sql.append("SET @auth_root_socket = NULL;\n");
      for (String part : List.of("system_tables", "performance_tables", "system_tables_data")) {
        sql.append(Files.readString(home.resolve("share/mariadb_" + part + ".sql")));
      }
      return sql.toString();
    }
  },

  MYSQL("MySQL", "mysql", "--initialize-insecure") {
    @Override
    List<String> options() {
      return List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--mysqlx=OFF");
    }

    @Override
    String initialSql(Path home) {
      return "";
    }
  };

  final String title;

  /** The name of the client program and of the JDBC scheme. */
  final String client;

  final String initializeOption;

  Flavor(String title, String client, String initializeOption) {
    this.title = title;
    this.client = client;
    this.initializeOption = initializeOption;
  }

  Path server(Path home) {
    return home.resolve("bin").resolve(client + "d");
  }

  abstract List<String> options();

  /** The standard input of the run that creates the data folder. */
  abstract String initialSql(Path home) throws IOException;
}
