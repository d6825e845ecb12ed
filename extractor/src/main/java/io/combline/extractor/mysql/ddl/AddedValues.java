package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.extractor.mysql.event.QueryEvent;
import io.combline.extractor.mysql.partition.CalendarTime;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.SqlType.Family;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Works out the value that an ALTER gives the old rows in a column that it adds. With a default
 * that reads the clock, every row gets the time at which the statement began.
 */
final class AddedValues {
  private static final Set<String> NOW =
      Set.of("NOW", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP");
  private static final Set<String> TODAY = Set.of("CURDATE", "CURRENT_DATE", "UTC_DATE");
  private static final Set<String> TIME = Set.of("CURTIME", "CURRENT_TIME", "UTC_TIME");
  private static final String UTC_NOW = "UTC_TIMESTAMP";
  private static final String SECONDS = "UNIX_TIMESTAMP";
  private static final DateTimeFormatter TEXT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final int DATE_LENGTH = 10;
  private static final int SECOND_LENGTH = 19;

  private final SessionZone zone;
  private final QueryEvent query;

  AddedValues(SessionZone zone) {
    this.zone = zone;
    this.query = zone.settings().query();
  }

  static boolean readsClock(String function) {
    return NOW.contains(function)
        || TODAY.contains(function)
        || TIME.contains(function)
        || function.equals(UTC_NOW)
        || function.equals(SECONDS);
  }

  /**
   * Returns the value, or empty if it is not certain or not the same for all rows.
   *
   * @param clause what follows DEFAULT, or no tokens if the column has no such clause
   */
  Optional<Constant> of(Column column, List<Token> clause) {
    ColumnTraits traits = ColumnTraits.of(column);
    SqlType type = SqlType.of(column);
    if (traits.defaultValue().isPresent() || traits.generated() || traits.autoIncrement()) {
      return traits.defaultValue();
    }
    if (clause.isEmpty()) {
      return Optional.of(new Constant("null")).filter(unused -> type.family() == Family.JSON);
    }
    String first = clause.get(0).text();
    if (clause.get(0).kind() == Token.Kind.CLOCK) {
      String[] call = first.split(" ", -1);
      return ofClock(type, call[0], call[1]);
    }
    return clause.size() == 1 && clause.get(0).kind() == Token.Kind.STRING
        ? timestamp(type, first)
        : Optional.empty();
  }

  /** Converts a TIMESTAMP's literal default from a zone that only the server knows. */
  private Optional<Constant> timestamp(SqlType type, String literal) {
    return CalendarTime.parse(literal)
        .filter(time -> type.family() == Family.TIMESTAMP && time.exists())
        .flatMap(time -> zone.toUtc(time.toLocal()))
        .flatMap(utc -> stored(type, TEXT.format(utc)));
  }

  /**
   * @param argument the digits after the second that the call asks for, or ""
   */
  private Optional<Constant> ofClock(SqlType type, String function, String argument) {
    if (function.equals(SECONDS)) {
      boolean fits = type.family() == Family.INTEGER && type.integerBytes() >= Integer.BYTES;
      return fits && argument.isEmpty() && query.seconds() <= Integer.MAX_VALUE
          ? Constants.ofNumber(type, Long.toString(query.seconds()))
          : Optional.empty();
    }
    int digits = argument.isEmpty() ? 0 : Integer.parseInt(argument);
    if (zone.settings().mariaDb() && NOW.contains(function) && digits == 0) {
      // MariaDB gives a plain NOW() as many digits as the column has.
      digits = type.fractionDigits();
      if (digits > 0 && !argument.isEmpty()) {
        return Optional.empty();
      }
    }
    if (digits > type.fractionDigits() || (digits > 0 && query.micros().isEmpty())) {
      return Optional.empty();
    }
    LocalDateTime utc =
        LocalDateTime.ofEpochSecond(
            query.seconds(), query.micros().orElse(0) * 1000, ZoneOffset.UTC);
    int length = digits == 0 ? SECOND_LENGTH : SECOND_LENGTH + 1 + digits;
    return reading(type, function, utc)
        .map(time -> TEXT.format(time).substring(0, length))
        .flatMap(text -> part(type, function, text))
        .flatMap(text -> stored(type, text));
  }

  /** Returns the clock's reading as the copy has it in a column of this type. */
  private Optional<LocalDateTime> reading(SqlType type, String function, LocalDateTime utc) {
    if (type.family() != Family.TIMESTAMP) {
      return function.startsWith("UTC_") ? Optional.of(utc) : zone.fromUtc(utc);
    }
    // The server may go by way of the local time, which is ambiguous when the clocks go back.
    boolean exact =
        !zone.isUsed() || zone.fromUtc(utc).flatMap(zone::toUtc).equals(Optional.of(utc));
    return Optional.of(utc).filter(unused -> exact && NOW.contains(function));
  }

  private static Optional<String> part(SqlType type, String function, String text) {
    if (TIME.contains(function)) {
      return Optional.of(text.substring(DATE_LENGTH + 1))
          .filter(unused -> type.family() == Family.TIME);
    }
    String date = text.substring(0, DATE_LENGTH);
    return switch (type.family()) {
      case DATE -> Optional.of(date);
      case DATETIME, TIMESTAMP -> Optional.of(TODAY.contains(function) ? date : text);
      default -> Optional.empty();
    };
  }

  private static Optional<Constant> stored(SqlType type, String text) {
    return Constants.ofString(type, text, Optional.of(ZoneOffset.UTC));
  }
}
