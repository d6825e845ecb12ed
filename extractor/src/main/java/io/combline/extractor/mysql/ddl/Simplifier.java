package io.combline.extractor.mysql.ddl;

import io.combline.extractor.mysql.schema.QuotedStrings;
import io.combline.extractor.mysql.server.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Removes the parts of a definition that change no stored value and that the grammar may not
 * accept.
 */
final class Simplifier {
  private static final Token OPEN = new Token(Token.Kind.SIGN, "(");
  private static final Token CLOSE = new Token(Token.Kind.SIGN, ")");

  private static final Token RESTRICT = new Token(Token.Kind.WORD, "RESTRICT");
  private static final Token HARMLESS_CLAUSE = new Token(Token.Kind.WORD, "FORCE");

  private final List<Token> in;
  private final List<Token> out = new ArrayList<>();
  private int at;

  private Simplifier(List<Token> in) {
    this.in = in;
  }

  static List<Token> simplify(List<Token> tokens) {
    Simplifier simplifier = new Simplifier(tokens);

    while (simplifier.at < tokens.size() && !simplifier.atTail()) {
      simplifier.step();
    }
    return simplifier.out;
  }

  private Token ahead(int distance) {
    return at + distance >= 0 && at + distance < in.size() ? in.get(at + distance) : Token.END;
  }

  /**
   * Returns whether the rest can be ignored. Partitioning always comes last, as does the START
   * TRANSACTION that marks a logged CREATE TABLE … SELECT.
   */
  private boolean atTail() {
    return (ahead(0).is("PARTITION") && ahead(1).is("BY"))
        || (ahead(0).is("REMOVE") && ahead(1).is("PARTITIONING"))
        || (ahead(0).is("START") && ahead(1).is("TRANSACTION"))
        || ahead(0).is(";");
  }

  private void step() {
    Token token = ahead(0);
    int harmless = harmlessClauseLength();
    if (ahead(-1).is("DEFAULT") && takeCall()) {
      return;
    }
    if (harmless > 0) {
      out.add(HARMLESS_CLAUSE);
      at += harmless;
    } else if (token.is("(") && ahead(-1).is("DEFAULT") && literalLength() > 0) {
      out.addAll(in.subList(at + 1, at + 1 + literalLength()));
      at += literalLength() + 2;
    } else if (token.is("(") && ahead(-1).is("CHECK", "AS", "DEFAULT", "(", ",")) {
      skipExpression();
    } else if ((token.is("SRID") && ahead(1).kind() == Token.Kind.NUMBER)
        || (token.is("NOT") && ahead(1).is("ENFORCED"))) {
      at += 2;
    } else if (token.is("SET") && ahead(1).is("DEFAULT") && ahead(-1).is("DELETE", "UPDATE")) {
      // The servers treat this action of a foreign key as RESTRICT.
      out.add(RESTRICT);
      at += 2;
    } else if (token.is("ENFORCED") && ahead(-1).is(")")) {
      at++;
    } else if (token.is("COMPRESSED")
        && (ahead(-1).is(")") || ahead(-1).keyword().matches("(TINY|MEDIUM|LONG)?(TEXT|BLOB)"))) {
      at += ahead(1).is("=") ? 3 : 1;
    } else {
      out.add(token);
      at++;
    }
  }

  /**
   * Returns the number of tokens in the parentheses that open here if they hold just one literal,
   * and otherwise 0.
   */
  private int literalLength() {
    int length = ahead(1).is("-", "_utf8mb3", "_utf8mb4", "_binary") ? 2 : 1;
    Token last = ahead(length);
    return (!last.isName() || last.is("NULL", "TRUE", "FALSE")) && ahead(length + 1).is(")")
        ? length
        : 0;
  }

  /**
   * Returns the number of tokens in the next clause if it only changes whether a column is visible
   * or a CHECK is enforced, and otherwise 0.
   */
  private int harmlessClauseLength() {
    if (!ahead(0).is("ALTER")) {
      return 0;
    }
    if (ahead(1).is("CHECK", "CONSTRAINT")) {
      return ahead(3).is("NOT") ? 5 : 4;
    }
    int set = ahead(1).is("COLUMN") ? 3 : 2;
    return ahead(set).is("SET") && ahead(set + 1).is("VISIBLE", "INVISIBLE") ? set + 2 : 0;
  }

  /**
   * Puts one token in an expression's place. The grammar sees a number. For a generated column, its
   * text is the expression.
   */
  private void skipExpression() {
    int start = at;
    boolean generates = ahead(-1).is("AS");
    int depth = 0;
    do {
      depth += ahead(0).is("(") ? 1 : ahead(0).is(")") ? -1 : 0;
      at++;
    } while (depth > 0 && at < in.size());
    String words =
        in.subList(start, at).stream().map(Simplifier::spelled).collect(Collectors.joining(" "));
    out.addAll(List.of(OPEN, new Token(Token.Kind.NUMBER, generates ? words : "0"), CLOSE));
  }

  private static String spelled(Token token) {
    return switch (token.kind()) {
      case QUOTED_NAME -> SqlSession.quote(token.text());
      case STRING -> QuotedStrings.of(token.text());
      default -> token.text();
    };
  }

  /**
   * Puts one token in the place of a default that only reads the clock or makes an empty JSON
   * value, and returns whether it is one.
   */
  private boolean takeCall() {
    int name = ahead(0).is("(") ? 1 : 0;
    String function = ahead(name).keyword();
    boolean called = ahead(name + 1).is("(");
    Token digits = ahead(name + 2);
    boolean hasArgument =
        called && digits.kind() == Token.Kind.NUMBER && digits.text().matches("\\d");
    int last = name + (hasArgument ? 3 : called ? 2 : 0);
    // Without parentheses, a word that is not reserved is a column's name.
    if ((called ? !ahead(last).is(")") : !function.matches("(CURRENT_|LOCAL|UTC_).*"))
        || (name > 0 && !ahead(last + 1).is(")"))) {
      return false;
    }
    if (AddedValues.readsClock(function)) {
      out.add(new Token(Token.Kind.CLOCK, function + " " + (hasArgument ? digits.text() : "")));
    } else if (ahead(name).is("JSON_ARRAY", "JSON_OBJECT") && !hasArgument) {
      out.add(new Token(Token.Kind.STRING, function.equals("JSON_ARRAY") ? "[]" : "{}"));
    } else {
      return false;
    }
    at += last + name + 1;
    return true;
  }
}
