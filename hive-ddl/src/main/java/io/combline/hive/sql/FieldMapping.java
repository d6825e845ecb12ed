package io.combline.hive.sql;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TimeEncoding;
import io.combline.core.model.TypedValues;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says where a field of a query comes from in one stored table, which may be of an older version.
 *
 * @param from the stored field that has the value; null if the table has none
 * @param fill the value of every row if the table has none, as staging text; null for NULL
 * @param position the column's digit in a partial row's op, from 1; 0 if it has none
 * @param period null unless the field is a partitioned table's period, which no table stores
 */
public record FieldMapping(
    StoredField field,
    @Nullable StoredField from,
    @Nullable String fill,
    int position,
    @Nullable PeriodMapping period) {
  public FieldMapping(
      StoredField field, @Nullable StoredField from, @Nullable String fill, int position) {
    this(field, from, fill, position, null);
  }

  /** Maps the period, which a partial row sets if it sets the time. */
  public static FieldMapping ofPeriod(PeriodMapping period) {
    return new FieldMapping(StoredField.PERIOD, null, null, period.time().position(), period);
  }

  /** Returns the mapping that gives a date or time as text, whatever the query's encoding. */
  public FieldMapping asText() {
    return new FieldMapping(field.encoded(TimeEncoding.TEXT), from, fill, position);
  }

  public boolean isPeriod() {
    return period != null;
  }

  /** Maps a field to its column's default, for the rows from before the column was added. */
  public static FieldMapping filled(StoredField field, Column column) {
    if (column.fill() == null || column.hasRawFill() != field.raw()) {
      return new FieldMapping(field, null, null, 0);
    }
    // Times are compared as text, so they need storage's spelling. Hive parses any other value.
    String fill =
        field.isStoredTime()
            ? TypedValues.text(Objects.requireNonNull(column.fillValue()))
            : column.fill();
    return new FieldMapping(field, null, fill, 0);
  }

  public boolean present() {
    return from != null;
  }

  public String quotedSource() {
    return HiveQl.quoted(Objects.requireNonNull(from).name());
  }

  public boolean hasFill() {
    return fill != null;
  }

  /**
   * Whether Hive's optimizer may change the default if it folds it into a constant. It keeps
   * numbers as decimals, which cannot be -0, NaN or infinite. Hive 3's also passes times through
   * the server's zone and the Julian calendar, but it reads only times that are text.
   */
  public boolean fillCannotBeFolded() {
    return fill != null
        && ((field.timeAsText() && dependsOnZoneOrCalendar(fill))
            || (field.isFloating() && fill.matches("-0(\\.0*)?|NaN|-?Infinity")));
  }

  /** Java's old and new time classes agree only from 1900 on. */
  private static boolean dependsOnZoneOrCalendar(String text) {
    LocalDateTime time =
        LocalDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00");
    return time.getYear() <= 1900
        || ZoneId.getAvailableZoneIds().stream()
            .anyMatch(zone -> ZoneId.of(zone).getRules().getValidOffsets(time).isEmpty());
  }

  public boolean unchanged() {
    return field.equals(from);
  }

  /** Whether the value has to go through its text, because one side has it as a number. */
  public boolean changesEncoding() {
    return from != null
        && (from.isEncoded() || field.isEncoded())
        && !(from.type().equals(field.type()) && from.shown().equals(field.shown()));
  }

  /** Returns the mapping that would apply if both sides had their dates and times as text. */
  public FieldMapping betweenTexts() {
    StoredField fromText = Objects.requireNonNull(from).encoded(TimeEncoding.TEXT);
    return new FieldMapping(field.encoded(TimeEncoding.TEXT), fromText, fill, position);
  }

  public boolean converted() {
    return from != null && !from.type().equals(field.type());
  }

  /**
   * Whether one CAST converts the value, without going through STRING. A decimal must go through
   * STRING, since Hive 3's vectorized cast of a short decimal forgets to scale it.
   */
  public boolean castsDirectly() {
    return from != null
        && from.isNumeric()
        && field.isNumeric()
        && from.type().kind() != ColumnType.Kind.DECIMAL;
  }

  /** Whether a DATE column became a TIMESTAMP, so that its text needs a time of day. */
  public boolean gainsMidnight() {
    return from != null
        && from.timeAsText()
        && from.shown().kind() == ColumnType.Kind.DATE
        && field.shown().kind() == ColumnType.Kind.TIMESTAMP;
  }
}
