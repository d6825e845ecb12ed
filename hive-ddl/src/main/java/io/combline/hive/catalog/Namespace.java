package io.combline.hive.catalog;

import io.combline.core.model.NameRule;
import io.combline.hive.sql.HiveQl;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Where one source's objects are in Hive and in storage, and how they are marked as its own. */
public record Namespace(String source, URI location) {
  public static final String CUT = "cut";
  public static final String CUT_DETAILS = "cut_details";
  public static final String TRANSACTIONS = "transactions";
  public static final String TABLE_STATES = "table_states";
  public static final String LOCATION_MARK = "combline.location";
  public static final String FINGERPRINT_MARK = "combline.fingerprint";

  /**
   * Repeats the fingerprint in the views of every release whose live views check the cut's list.
   */
  public static final String GUARD_MARK = "combline.guard";

  private static final Pattern STORED_TABLE = Pattern.compile("t\\d+_v\\d+_(base|staging)");

  public Namespace {
    location = URI.create(location.toASCIIString().replaceAll("/+$", "").replace(":///", ":/"));
  }

  public String database() {
    return NameRule.internalDatabase(source);
  }

  /** Whether live views of this source may be in that database. */
  public boolean mayHoldViews(String name) {
    return name.equals(database())
        || (name.startsWith(source + "_") && !name.endsWith(NameRule.INTERNAL_SUFFIX));
  }

  public String qualified(String internalName) {
    return HiveQl.qualified(database(), internalName);
  }

  public static boolean isStoredTable(String name) {
    return STORED_TABLE.matcher(name).matches();
  }

  /** Hive takes a location as a Hadoop path, which has no percent escapes. */
  public String locationOf(String path) {
    String scheme = location.getScheme() == null ? "" : location.getScheme() + "://";
    return scheme + Objects.toString(location.getAuthority(), "") + location.getPath() + "/" + path;
  }

  public Map<String, String> marks() {
    return new TreeMap<>(Map.of(LOCATION_MARK, location.toString()));
  }

  public boolean owns(Map<String, String> properties) {
    return location.toString().equals(properties.get(LOCATION_MARK));
  }
}
