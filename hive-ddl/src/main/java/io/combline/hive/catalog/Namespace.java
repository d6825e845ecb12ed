package io.combline.hive.catalog;

import io.combline.core.model.NameRule;
import io.combline.hive.sql.HiveQl;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Says where one source's objects are in Hive and in storage. Each object has marks, which are
 * table properties that say which storage it belongs to and what it was made from.
 */
public record Namespace(String source, URI location) {
  public static final String CUT = "cut";
  public static final String CUT_DETAILS = "cut_details";
  public static final String TRANSACTIONS = "transactions";
  public static final String TABLE_STATES = "table_states";
  public static final String TABLE_TIMES = "table_times";
  public static final String LOCATION_MARK = "combline.location";
  public static final String FINGERPRINT_MARK = "combline.fingerprint";

  /**
   * This mark repeats the fingerprint on every view that checks the cut's list. A view of release
   * 336b0f2, which checks none, lacks it or has an outdated one.
   */
  public static final String GUARD_MARK = "combline.guard";

  private static final Pattern STORED_TABLE = Pattern.compile("t\\d+_v\\d+_(base|staging)");

  public Namespace {
    location = URI.create(location.toASCIIString().replaceAll("/+$", "").replace(":///", ":/"));
  }

  /** Returns the internal database, which has the cut and the stored tables. */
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

  /**
   * Returns the LOCATION of a folder. Hive reads it as a Hadoop path, which has no percent escapes.
   */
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
