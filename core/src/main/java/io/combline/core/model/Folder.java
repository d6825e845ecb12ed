package io.combline.core.model;

/**
 * A folder of a table's files, which Hive knows as a pair of tables or as a partition.
 *
 * @param id the id of the part or segment; zero for a version
 */
public record Folder(long tableId, int version, Kind kind, long id) {
  /** What a folder holds. */
  public enum Kind {
    VERSION,
    PART,
    SEGMENT
  }

  public static Folder version(long tableId, int version) {
    return new Folder(tableId, version, Kind.VERSION, 0);
  }

  public static Folder part(long tableId, int version, long id) {
    return new Folder(tableId, version, Kind.PART, id);
  }

  public static Folder segment(long tableId, int version, long id) {
    return new Folder(tableId, version, Kind.SEGMENT, id);
  }

  /** Returns the path relative to the source's folder. */
  public String path() {
    return switch (kind) {
      case VERSION -> versionPath();
      case PART -> basePath() + "/part=" + id;
      case SEGMENT -> stagingPath() + "/segment=" + id;
    };
  }

  public String basePath() {
    return versionPath() + "/base";
  }

  public String stagingPath() {
    return versionPath() + "/staging";
  }

  private String versionPath() {
    return "tables/" + tableId + "/v" + version;
  }
}
