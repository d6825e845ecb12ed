package io.combline.extractor.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Works out the value that a column stores for a literal. The result is empty wherever that is in
 * any doubt.
 */
public final class Constants {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d{1,70}\\.?\\d{0,70}|\\.\\d{1,70})([eE][-+]?\\d{1,3})?");
  private static final Pattern MOMENT =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d{1,6}))?)?");
  private static final Pattern TIME =
      Pattern.compile("(-?(?:[1-7]\\d\\d|\\d\\d):[0-5]\\d:[0-5]\\d)(?:\\.(\\d{1,6}))?");
  private static final Pattern UUID =
      Pattern.compile(
          "(\\p{XDigit}{8})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{12})");

  private static final String JSON_SCALAR = "(?:null|true|false|0|[1-9]\\d{0,8}|\"[\\w .-]*\")";

  /** The JSON values that the server prints just as they are written. It would sort two keys. */
  private static final Pattern PLAIN_JSON =
      Pattern.compile(
          "%1$s|\\[(?:%1$s(?:, %1$s){0,99})?]|\\{(?:\"\\w+\": %1$s)?}".formatted(JSON_SCALAR));

  private static final String ZERO_DATE = "0000-00-00";
  private static final int DIGITS_IN_DOUBLE = 15;

  private Constants() {}

  /** Returns the value that a NOT NULL column without a default gets. */
  public static Optional<Constant> implicit(SqlType type) {
    return switch (type.family()) {
      case INTEGER, YEAR, BIT, DECIMAL, FLOAT, DOUBLE -> ofNumber(type, "0");
      case DATE, DATETIME, TIMESTAMP -> ofString(type, ZERO_DATE, Optional.empty());
      case TIME -> ofString(type, "00:00:00", Optional.empty());
      case TEXT, SET -> known("");
      case ENUM -> known(type.labels().get(0));
      case BYTES -> ofBytes(type, new byte[0]);
      case PRINTED -> uuid(type, "0".repeat(32));
      case JSON, OPAQUE -> Optional.empty();
    };
  }

  public static Optional<Constant> ofNumber(SqlType type, String literal) {
    if (!NUMBER.matcher(literal).matches()) {
      return Optional.empty();
    }
    BigDecimal value = new BigDecimal(literal);
    int decimals = value.stripTrailingZeros().scale();
    // A literal with an exponent is a DOUBLE, which keeps only so many digits.
    boolean isDouble = literal.matches(".*[eE].*");
    return switch (type.family()) {
      case INTEGER, BIT ->
          knownIf(
              decimals <= 0
                  && (type.family() == SqlType.Family.INTEGER || value.signum() >= 0)
                  && (!isDouble || value.toBigInteger().toString().length() <= DIGITS_IN_DOUBLE),
              value.toBigInteger().toString());
      // The server reads 0069 as 2069.
      case YEAR -> knownIf(literal.matches("0+|[12]\\d{3}"), value.toBigInteger().toString());
      case DECIMAL ->
          knownIf(
              !isDouble
                  || (decimals <= type.scale()
                      && value.stripTrailingZeros().precision() <= DIGITS_IN_DOUBLE),
              value.setScale(type.scale(), RoundingMode.HALF_UP).toPlainString());
      case FLOAT, DOUBLE -> approximate(type, value, literal);
      case DATE, DATETIME, TIMESTAMP, TIME ->
          literal.equals("0") ? implicit(type) : Optional.empty();
      case TEXT -> knownIf(literal.equals(value.toPlainString()), literal);
      default -> Optional.empty();
    };
  }

  private static Optional<Constant> approximate(SqlType type, BigDecimal value, String literal) {
    if (value.signum() == 0 && literal.startsWith("-")) {
      return Optional.empty();
    }
    double number = Double.parseDouble(literal);
    if (type.scale() != SqlType.NONE) {
      // The server rounds only the part above the floor, in binary arithmetic.
      double unit = Double.parseDouble("1e" + type.scale());
      number = Math.rint((number - Math.floor(number)) * unit) / unit + Math.floor(number);
    }
    return known(
        type.family() == SqlType.Family.FLOAT
            ? Float.toString((float) number)
            : Double.toString(number));
  }

  /**
   * Converts a string literal.
   *
   * @param zone the time zone that a TIMESTAMP literal is in
   */
  public static Optional<Constant> ofString(SqlType type, String text, Optional<ZoneOffset> zone) {
    return switch (type.family()) {
      case INTEGER, DECIMAL, FLOAT, DOUBLE -> ofNumber(type, text);
      case YEAR -> text.length() == 4 ? ofNumber(type, text) : Optional.empty();
      case DATE, DATETIME, TIMESTAMP -> moment(type, text, zone);
      case TIME -> time(type, text);
      case TEXT -> {
        String stored = type.name().equals("char") ? withoutPadding(text) : text;
        int length = stored.codePointCount(0, stored.length());
        yield knownIf(
            length <= (type.isLargeObject() ? type.largeObjectBytes() / 4 : type.length()), stored);
      }
      case ENUM -> type.labels().contains(text) ? known(text) : onlyLabelLike(type, text);
      case SET -> set(type, text);
      case BYTES -> isAscii(text) ? ofBytes(type, text.getBytes(UTF_8)) : Optional.empty();
      case JSON -> knownIf(PLAIN_JSON.matcher(text).matches(), text);
      case PRINTED -> uuid(type, text);
      case BIT, OPAQUE -> Optional.empty();
    };
  }

  /** Converts a literal in hexadecimal or binary digits. */
  public static Optional<Constant> ofBytes(SqlType type, byte[] bytes) {
    return switch (type.family()) {
      case BIT -> known(new BigInteger(1, bytes).toString());
      // MySQL and MariaDB disagree on whether such bytes are a number or a number's text, so only 0
      // and 1 are trusted.
      case INTEGER ->
          knownIf(bytes.length == 1 && (bytes[0] & 0xFE) == 0, new BigInteger(1, bytes).toString());
      case BYTES ->
          known(
              Base64.getEncoder()
                  .encodeToString(
                      type.name().equals("binary") ? Arrays.copyOf(bytes, type.length()) : bytes));
      default -> Optional.empty();
    };
  }

  public static boolean isAscii(String text) {
    return text.chars().allMatch(character -> character < 0x80);
  }

  public static String withoutPadding(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  /**
   * The server accepted the text as a label, so it must be the one label that differs from it only
   * in case.
   */
  private static Optional<Constant> onlyLabelLike(SqlType type, String text) {
    List<String> alike = type.labels().stream().filter(text::equalsIgnoreCase).toList();
    return alike.size() == 1 ? known(alike.get(0)) : Optional.empty();
  }

  private static Optional<Constant> uuid(SqlType type, String text) {
    Matcher parts = UUID.matcher(text.toLowerCase(Locale.ROOT));
    return knownIf(
        type.name().equals("uuid") && parts.matches(), parts.replaceFirst("$1-$2-$3-$4-$5"));
  }

  private static Optional<Constant> set(SqlType type, String text) {
    List<String> members = text.isEmpty() ? List.of() : List.of(text.split(",", -1));
    return knownIf(
        type.labels().containsAll(members),
        type.labels().stream().filter(members::contains).collect(joining(",")));
  }

  private static Optional<Constant> time(SqlType type, String text) {
    Matcher parts = TIME.matcher(text.matches("\\d\\d:\\d\\d") ? text + ":00" : text);
    if (!parts.matches() || text.matches("-[0:.]*")) {
      return Optional.empty();
    }
    return fraction(type, parts.group(2)).flatMap(digits -> known(parts.group(1) + digits));
  }

  private static Optional<Constant> moment(SqlType type, String text, Optional<ZoneOffset> zone) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    if (type.family() == SqlType.Family.DATE) {
      return knownIf(parts.group(2) == null, parts.group(1));
    }
    String local = parts.group(1) + " " + Objects.requireNonNullElse(parts.group(2), "00:00:00");
    Optional<String> seconds =
        type.family() == SqlType.Family.TIMESTAMP && !text.startsWith(ZERO_DATE)
            ? zone.map(offset -> inUtc(local, offset))
            : Optional.of(local);
    return seconds.flatMap(
        whole -> fraction(type, parts.group(3)).flatMap(digits -> known(whole + digits)));
  }

  private static String inUtc(String local, ZoneOffset zone) {
    String instant = LocalDateTime.parse(local.replace(' ', 'T')).toInstant(zone).toString();
    return instant.replace('T', ' ').replace("Z", "");
  }

  /**
   * Returns the point and as many digits as the type keeps, or empty if the server would have to
   * round.
   */
  private static Optional<String> fraction(SqlType type, @Nullable String written) {
    String digits = Objects.requireNonNullElse(written, "") + "000000";
    int kept = type.fractionDigits();
    return Optional.of(kept == 0 ? "" : "." + digits.substring(0, kept))
        .filter(unused -> digits.substring(kept).matches("0*"));
  }

  private static Optional<Constant> known(String text) {
    return Optional.of(new Constant(text));
  }

  private static Optional<Constant> knownIf(boolean certain, String text) {
    return certain ? known(text) : Optional.empty();
  }
}
