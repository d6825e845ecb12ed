package io.combline.hive;

import io.combline.core.model.NameRule;
import io.combline.hive.sql.HiveQl;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Where one source's objects are in Hive and in storage, and how they are marked as its own. */
record Namespace(String source, URI location) {
  static final String CUT = "cut";
  static final String CUT_DETAILS = "cut_details";
  static final String TRANSACTIONS = "transactions";
  static final String TABLE_STATES = "table_states";
  static final String LOCATION_MARK = "combline.location";
  static final String FINGERPRINT_MARK = "combline.fingerprint";

  /**
   * Repeats the fingerprint in the views of every release whose live views check the cut's list.
   */
  static final String GUARD_MARK = "combline.guard";

  private static final Pattern STORED_TABLE = Pattern.compile("t\\d+_v\\d+_(base|staging)");

  Namespace {
    location = URI.create(location.toASCIIString().replaceAll("/+$", "").replace(":///", ":/"));
  }

  String database() {
    return NameRule.internalDatabase(source);
  }

  /** Whether live views of this source may be in that database. */
  boolean mayHoldViews(String name) {
    return name.equals(database())
        || (name.startsWith(source + "_") && !name.endsWith(NameRule.INTERNAL_SUFFIX));
  }

  String qualified(String internalName) {
    return HiveQl.qualified(database(), internalName);
  }

  static boolean isStoredTable(String name) {
    return STORED_TABLE.matcher(name).matches();
  }

  /** Hive takes a location as a Hadoop path, which has no percent escapes. */
  String locationOf(String path) {
    String scheme = location.getScheme() == null ? "" : location.getScheme() + "://";
    return scheme + Objects.toString(location.getAuthority(), "") + location.getPath() + "/" + path;
  }

  Map<String, String> marks() {
    return new TreeMap<>(Map.of(LOCATION_MARK, location.toString()));
  }

  boolean owns(Map<String, String> properties) {
    return location.toString().equals(properties.get(LOCATION_MARK));
  }
}
