package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.array;
import static io.combline.hdfs.format.Document.object;
import static io.combline.hdfs.format.Document.putIfPresent;
import static io.combline.hdfs.format.Document.texts;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.StorageLayout;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TimeEncoding;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The stored form of a table's versions, parts, segments and files. Format 1 lists no files. */
public final class FileSetParser {
  private FileSetParser() {}

  /**
   * @param other its counterpart in another state, whose equal entries are left out (see {@link
   *     KeyedLists}), or null to write it whole
   */
  public static ObjectNode write(TableFileSet fileSet, @Nullable TableFileSet other) {
    ObjectNode json = object().put("origin", fileSet.origin());
    json.set(
        "versions",
        KeyedLists.write(
            fileSet,
            other,
            TableFileSet::versions,
            SchemaVersion::number,
            (one, unused) -> write(one)));
    json.set(
        "parts",
        KeyedLists.write(
            fileSet, other, TableFileSet::parts, Part::id, (one, unused) -> write(one)));
    json.set(
        "segments",
        KeyedLists.write(
            fileSet,
            other,
            TableFileSet::segments,
            one -> one.id() + "v" + one.version(),
            FileSetParser::write));
    json.put("mergedSegment", fileSet.mergedSegment()).put("validFrom", fileSet.validFrom());
    json.set("rawColumns", array(new TreeSet<>(fileSet.rawColumns()), IntNode::valueOf));
    json.put("overlapThrough", fileSet.overlapThrough());
    putIfPresent(json, "damage", fileSet.damage());
    if (fileSet.lacksRows()) {
      json.put("lacksRows", true);
    }
    return json;
  }

  private static ObjectNode write(SchemaVersion version) {
    ObjectNode json = object().put("number", version.number());
    json.set("schema", SchemaParser.write(version.schema()));
    if (!version.layout().equals(StorageLayout.PLAIN)) {
      json.set("layout", write(version.layout()));
    }
    return json;
  }

  private static ObjectNode write(StorageLayout layout) {
    ObjectNode json = object().put("times", layout.times().name());
    Partitioning partitioning = layout.partitioning();
    if (partitioning != null) {
      json.putObject("partition")
          .put("column", partitioning.columnId())
          .put("by", partitioning.unit().name());
    }
    return json;
  }

  private static ObjectNode write(Part part) {
    ObjectNode json =
        object()
            .put("id", part.id())
            .put("version", part.version())
            .put("rows", part.rows())
            .put("bytes", part.bytes())
            .put("rawBytes", part.rawBytes());
    json.set("lowest", texts(part.lowest()));
    json.set("highest", texts(part.highest()));
    if (part.hasPeriod()) {
      json.put("period", part.period());
    }
    return json.set(
        "files",
        KeyedLists.write(part, null, Part::files, DataFile::name, (one, unused) -> write(one)));
  }

  private static ObjectNode write(Segment segment, @Nullable Segment other) {
    return object()
        .put("id", segment.id())
        .put("version", segment.version())
        .put("openedAtMillis", segment.openedAtMillis())
        .put("lines", segment.lines())
        .put("bytes", segment.bytes())
        .put("partial", segment.partial())
        .put("onlyInserts", segment.statistics().onlyInserts())
        .put("lowestKey", segment.statistics().lowestKey())
        .put("closed", segment.closed())
        .set(
            "files",
            KeyedLists.write(
                segment, other, Segment::files, DataFile::name, (one, unused) -> write(one)));
  }

  /** Leaves out the file's name, which the caller uses as its key. */
  static ObjectNode write(DataFile file) {
    return object()
        .put("bytes", file.bytes())
        .put("crc32c", HexFormat.of().toHexDigits(file.checksum()))
        .put("rows", file.rows());
  }

  public static ObjectNode write(Folder folder) {
    return object()
        .put("tableId", folder.tableId())
        .put("version", folder.version())
        .put("kind", folder.kind().name())
        .put("id", folder.id());
  }

  public static TableFileSet fileSet(Members json) {
    List<Part> parts = json.list("parts", FileSetParser::part);
    List<Segment> segments = json.list("segments", FileSetParser::segment);
    long mergedSegment = json.number("mergedSegment");
    long validFrom = json.number("validFrom");
    // Format 1 does not say which lines overlapped a copy, so any may have until the first merge.
    boolean mayOverlap = mergedSegment == 0 && !parts.isEmpty() && !segments.isEmpty();
    return new TableFileSet(
        json.integer("origin"),
        json.list("versions", FileSetParser::version).stream()
            .sorted(Comparator.comparingInt(SchemaVersion::number))
            .toList(),
        parts,
        segments,
        mergedSegment,
        validFrom,
        Set.copyOf(json.list("rawColumns", Members::integer)),
        json.has("overlapThrough") ? json.number("overlapThrough") : mayOverlap ? validFrom : 0,
        json.textOrNull("damage"),
        json.has("lacksRows") && json.flag("lacksRows"));
  }

  private static SchemaVersion version(Members json) {
    return new SchemaVersion(
        json.integer("number"),
        SchemaParser.schema(json.get("schema")),
        json.has("layout") ? layout(json.get("layout")) : StorageLayout.PLAIN);
  }

  private static StorageLayout layout(Members json) {
    return new StorageLayout(
        json.orNull("partition", FileSetParser::partitioning),
        TimeEncoding.valueOf(json.text("times")));
  }

  private static Partitioning partitioning(Members json) {
    return new Partitioning(json.integer("column"), Partitioning.Unit.valueOf(json.text("by")));
  }

  private static Part part(Members json) {
    return new Part(
        json.number("id"),
        json.integer("version"),
        json.number("rows"),
        json.number("bytes"),
        json.get("lowest").texts(),
        json.get("highest").texts(),
        files(json),
        json.has("period") ? json.text("period") : Partitioning.MIXED,
        json.has("rawBytes") ? json.number("rawBytes") : 0);
  }

  private static Segment segment(Members json) {
    return new Segment(
        json.number("id"),
        json.integer("version"),
        json.number("openedAtMillis"),
        json.number("lines"),
        json.number("bytes"),
        json.has("lowestKey")
            ? new LineStatistics(
                json.flag("partial"), json.flag("onlyInserts"), json.number("lowestKey"))
            : LineStatistics.unknown(json.flag("partial")),
        json.flag("closed"),
        files(json));
  }

  private static List<DataFile> files(Members holder) {
    return holder.has("files")
        ? holder.map("files", name -> name, file -> file).entrySet().stream()
            .map(file -> file(file.getKey(), file.getValue()))
            .toList()
        : List.of();
  }

  static DataFile file(String name, Members json) {
    return new DataFile(
        name,
        json.number("bytes"),
        HexFormat.fromHexDigits(json.text("crc32c")),
        json.number("rows"));
  }

  public static Folder folder(Members json) {
    return new Folder(
        json.number("tableId"),
        json.integer("version"),
        Folder.Kind.valueOf(json.text("kind")),
        json.number("id"));
  }
}
