package io.combline.benchmarks;

import java.util.Locale;

/** A family of servers. */
enum SourceKind {
  MYSQL("MySQL"),
  POSTGRES("PostgreSQL");

  private final String title;

  SourceKind(String title) {
    this.title = title;
  }

  String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  String either(String mysql, String postgres) {
    return this == MYSQL ? mysql : postgres;
  }

  @Override
  public String toString() {
    return title;
  }
}
