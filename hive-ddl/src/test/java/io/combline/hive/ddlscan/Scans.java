package io.combline.hive.ddlscan;

import io.combline.core.model.TableSchema;
import java.util.List;
import java.util.Map;

final class Scans {
  private Scans() {}

  static String bundled(String template, Map<String, String> options, TableSchema... tables) {
    return render(new Scan(template, List.of(), options, null), tables);
  }

  static String render(Scan scan, TableSchema... tables) {
    return scan.render(
        new Scan.Subject(
            "jdbc:mysql://etl:hid/den@db1:3306/?password=hid;den&a=b",
            "etl",
            "shop",
            List.of(tables),
            List.of()));
  }
}
