package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TypedValues;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.SqlType.Family;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The changes of a column's type that need no re-copy, because a CAST of each old value gives
 * exactly the value that the server now has.
 */
final class Widenings {
  private final Column before;
  private final Column after;
  private final SqlType from;
  private final SqlType to;
  private final String fromCharset;
  private final String toCharset;
  private final boolean strict;

  private Widenings(Column before, Column after, boolean strict) {
    this.before = before;
    this.after = after;
    this.from = SqlType.of(before);
    this.to = SqlType.of(after);
    this.fromCharset = ColumnTraits.of(before).charset();
    this.toCharset = ColumnTraits.of(after).charset();
    this.strict = strict;
  }

  /**
   * Returns whether every expression gives the same result for the old and the new type. Generated
   * columns are then unaffected by the change.
   */
  static boolean sameValues(Column before, Column after) {
    Widenings change = new Widenings(before, after, false);
    return change.sameType() || change.onlyHasMoreRoom();
  }

  /**
   * Returns whether the new type keeps every value of the old one.
   *
   * @param strict whether the ALTER would have failed instead of changing a value
   */
  static boolean keepsValues(Column before, Column after, boolean strict) {
    Widenings change = new Widenings(before, after, strict);
    return change.sameType() || change.widens();
  }

  /**
   * Converts a column's fill to its new type. The fill is the value of the rows that were stored
   * before the column was added.
   */
  static @Nullable String fill(Column before, Column after) {
    String fill = before.fill();
    if (fill == null || before.sourceType().equals(after.sourceType())) {
      return fill;
    }
    SqlType type = SqlType.of(after);
    if (type.family() == Family.DOUBLE && before.type().kind() == ColumnType.Kind.FLOAT) {
      Object wide = TypedValues.widen(before.fillValue(), before.type(), after.type());
      return wide == null ? null : TypedValues.text(wide);
    }
    return after.type().mayNeedRaw() || type.family() == Family.DECIMAL
        ? Constants.ofString(type, fill, Optional.of(ZoneOffset.UTC))
            .orElseThrow(UnsupportedDdlException::notUnderstood)
            .text()
        : fill;
  }

  private boolean sameType() {
    boolean plainInteger = from.family() == Family.INTEGER && !from.zerofill() && !to.zerofill();
    boolean sameSize =
        plainInteger
            ? from.name().equals(to.name()) && from.unsigned() == to.unsigned()
            : from.equals(to);
    return sameSize && fromCharset.equals(toCharset);
  }

  private boolean onlyHasMoreRoom() {
    return from.family() == to.family()
        && fromCharset.equals(toCharset)
        && switch (from.family()) {
          case INTEGER -> from.unsigned() == to.unsigned() && !from.zerofill() && !to.zerofill();
          case TEXT, BYTES -> true;
          case ENUM, SET -> Collections.indexOfSubList(to.labels(), from.labels()) == 0;
          default -> false;
        };
  }

  private boolean widens() {
    boolean sameFamily = from.family() == to.family();
    boolean keepsSign = from.unsigned() || !to.unsigned() || strict;
    return switch (from.family()) {
      case INTEGER -> keepsSign && widensInteger();
      case BIT -> sameFamily && from.length() <= to.length();
      case YEAR -> sameFamily && from.length() != 2 && to.length() != 2;
      case DECIMAL -> sameFamily && keepsSign && widensDecimal();
      case FLOAT, DOUBLE ->
          (sameFamily || to.family() == Family.DOUBLE) && keepsSign && to.scale() == SqlType.NONE;
      // Without a strict mode, a day that is not in the calendar becomes the zero date.
      case DATE -> to.family() == Family.DATETIME && strict;
      case DATETIME, TIMESTAMP ->
          sameFamily && from.fractionDigits() <= to.fractionDigits() && strict;
      case TEXT -> sameFamily && keepsCharacters() && widensText();
      case BYTES -> sameFamily && !to.name().equals("binary") && bytes(from) <= bytes(to);
      case ENUM, SET ->
          keepsCharacters() && (sameFamily ? keepsLabels() : holds(longestLabels(from)));
      case OPAQUE -> sameFamily && !from.name().equals("vector") && to.name().equals("geometry");
      case TIME, JSON, PRINTED -> false;
    };
  }

  private boolean widensInteger() {
    int bits = from.integerBytes() * Byte.SIZE - (from.unsigned() ? 0 : 1);
    int digits = BigInteger.ONE.shiftLeft(bits).toString().length();
    return switch (to.family()) {
      // The type in the copy must hold the old type too, since rows that were deleted before the
      // change are cast as well.
      case INTEGER ->
          (strict || to.integerBytes() * Byte.SIZE - (to.unsigned() ? 0 : 1) >= bits)
              && after.type().kind().compareTo(before.type().kind()) >= 0;
      case DECIMAL ->
          after.type().kind() == ColumnType.Kind.DECIMAL && to.length() - to.scale() >= digits;
      case TEXT -> !from.zerofill() && holds(digits + 1L);
      default -> false;
    };
  }

  private boolean widensDecimal() {
    boolean numbers = before.type().kind() == ColumnType.Kind.DECIMAL;
    return before.type().kind() == after.type().kind()
        && from.length() - from.scale() <= to.length() - to.scale()
        && (numbers ? from.scale() <= to.scale() : from.scale() == to.scale());
  }

  private boolean keepsCharacters() {
    return fromCharset.equals(toCharset)
        || (toCharset.equals("utf8mb4") && !fromCharset.equals(CharacterSets.BINARY))
        || (toCharset.equals("utf8mb3") && fromCharset.equals("latin1"));
  }

  /** A change to CHAR is no widening, since CHAR drops trailing spaces. */
  private boolean widensText() {
    if (to.name().equals("char") && !from.name().equals("char")) {
      return false;
    }
    if (!from.isLargeObject()) {
      return holds(from.length());
    }
    boolean sameBytes =
        fromCharset.equals(toCharset)
            || (CharacterSets.isUtf8(fromCharset) && CharacterSets.isUtf8(toCharset));
    return to.isLargeObject()
        && (sameBytes
            ? bytes(from) <= bytes(to)
            : to.name().equals("longtext") || holds(bytes(from)));
  }

  /** Returns whether the new type is text with room for that many characters. */
  private boolean holds(long characters) {
    return to.family() == Family.TEXT
        && characters * (to.isLargeObject() ? CharacterSets.width(toCharset) : 1) <= bytes(to);
  }

  private static long bytes(SqlType type) {
    return type.isLargeObject() ? type.largeObjectBytes() : type.length();
  }

  static long longestLabels(SqlType type) {
    return type.family() == Family.SET
        ? String.join(",", type.labels()).length()
        : type.labels().stream().mapToInt(String::length).max().orElse(0);
  }

  /**
   * An ENUM must keep its labels. A SET must also keep their order, since its members are printed
   * in that order.
   */
  private boolean keepsLabels() {
    List<String> kept = to.labels().stream().filter(Set.copyOf(from.labels())::contains).toList();
    return from.family() == Family.SET
        ? kept.equals(from.labels())
        : Set.copyOf(kept).containsAll(from.labels());
  }
}
