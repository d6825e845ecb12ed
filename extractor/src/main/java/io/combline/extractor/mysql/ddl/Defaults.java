package io.combline.extractor.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.SqlType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Works out the value that a DEFAULT clause stores. The result is empty for an expression, and
 * wherever the value is in doubt.
 */
final class Defaults {
  private Defaults() {}

  /** Returns the value of a column that has no DEFAULT clause. */
  static Optional<Constant> without(SqlType type, boolean nullable) {
    return nullable ? Optional.of(Constant.NULL) : Constants.implicit(type);
  }

  static Optional<Constant> of(List<Token> clause, ParsedType declared, ParserSettings settings) {
    SqlType type = declared.type();
    List<Token> value = clause.stream().takeWhile(token -> !token.is("ON", "COLLATE")).toList();
    if (value.size() > 1 && value.get(0).is("_binary") && type.family() == SqlType.Family.BYTES) {
      return of(value.subList(1, value.size()), declared, settings);
    }
    Token first = value.get(0);
    Token last = value.get(value.size() - 1);
    if (value.size() == 1 && first.is("NULL")) {
      return Optional.of(Constant.NULL);
    }
    if (value.size() == 1 && first.is("TRUE", "FALSE")) {
      return Constants.ofNumber(type, first.is("TRUE") ? "1" : "0");
    }
    if (last.kind() == Token.Kind.NUMBER && last.text().matches("(?i)(0?[xb]).*")) {
      return value.size() == 1 ? Constants.ofBytes(type, bytes(last.text())) : Optional.empty();
    }
    if (last.kind() == Token.Kind.NUMBER
        && (value.size() == 1 || (value.size() == 2 && first.is("-", "+")))) {
      return Constants.ofNumber(type, (first.is("-") ? "-" : "") + last.text());
    }
    boolean introduced = first.is("N", "_utf8", "_utf8mb3", "_utf8mb4");
    List<Token> pieces = value.subList(introduced ? 1 : 0, value.size());
    if (pieces.isEmpty() || !pieces.stream().allMatch(piece -> piece.kind() == Token.Kind.STRING)) {
      return Optional.empty();
    }
    String text = pieces.stream().map(Token::text).collect(joining());
    boolean survives =
        settings.exactText()
            && text.indexOf('\uFFFD') < 0
            && (!introduced || CharacterSets.isUtf8(settings.charset()))
            && (!type.isLargeObject() || declared.charset().equals("utf8mb4"));
    return Constants.isAscii(text) || survives
        ? Constants.ofString(type, text, settings.zone())
        : Optional.empty();
  }

  private static byte[] bytes(String literal) {
    String digits = literal.substring(2).replace("'", "");
    boolean hex = literal.matches("(?i)0?x.*");
    int size = hex ? (digits.length() + 1) / 2 : (digits.length() + 7) / 8;
    byte[] signed =
        new BigInteger("0" + digits, hex ? 16 : 2).setBit(size * Byte.SIZE).toByteArray();
    return Arrays.copyOfRange(signed, 1, signed.length);
  }
}
