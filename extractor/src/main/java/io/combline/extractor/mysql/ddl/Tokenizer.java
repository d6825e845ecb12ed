package io.combline.extractor.mysql.ddl;

import io.combline.extractor.mysql.schema.QuotedStrings;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits a statement into tokens as the server did. The grammar's own lexer cannot be used, since
 * it knows neither the SQL mode nor which versioned comments the server obeyed.
 */
final class Tokenizer {
  private static final String WORD_PART = "[\\w$\\x{80}-\\x{10FFFF}]";
  private static final Pattern WORD = Pattern.compile(WORD_PART + "++");
  private static final Pattern NUMBER =
      Pattern.compile(
          "[xX]'\\p{XDigit}*+'|[bB]'[01]*+'|(?:0x\\p{XDigit}++|0b[01]++|(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)(?!"
              + WORD_PART
              + ")");
  private static final Pattern SKIPPED =
      Pattern.compile("\\s++|(?:#|--(?=[\\s\\p{Cntrl}]|$))[^\n]*+");
  private static final Pattern VERSIONED = Pattern.compile("/\\*(M?)!(\\d{5,6})?");
  private static final Pattern OPERATOR =
      Pattern.compile("<=>|->>|->|<=|>=|<>|!=|<<|>>|&&|\\|\\||:=|(?s:.)");

  private final String sql;
  private final ParserSettings settings;
  private final Matcher matcher;
  private final List<Token> tokens = new ArrayList<>();
  private int at;
  private boolean inVersionedComment;

  private Tokenizer(String sql, ParserSettings settings) {
    this.sql = sql;
    this.settings = settings;
    this.matcher = WORD.matcher(sql);
  }

  static List<Token> split(String sql, ParserSettings settings) {
    Tokenizer tokenizer = new Tokenizer(sql, settings);
    while (tokenizer.at < sql.length()) {
      tokenizer.next();
    }
    return tokenizer.tokens;
  }

  private void next() {
    char first = sql.charAt(at);
    if (first == '\'' || first == '"' || first == '`') {
      quoted(first);
    } else if (sql.startsWith("/*", at)) {
      comment();
    } else if (inVersionedComment && sql.startsWith("*/", at)) {
      inVersionedComment = false;
      at += 2;
    } else if (!take(SKIPPED)) {
      // In shop.1e3 the dot joins two names, so neither side of it is a number.
      boolean joined = at > 0 && !tokens.isEmpty() && !Character.isWhitespace(sql.charAt(at - 1));
      Token last = joined ? tokens.get(tokens.size() - 1) : Token.END;
      boolean inName = last.is(".") || (first == '.' && last.isName() && !last.is("DEFAULT"));
      Token.Kind kind =
          !inName && take(NUMBER)
              ? Token.Kind.NUMBER
              : take(WORD) ? Token.Kind.WORD : Token.Kind.SIGN;
      if (kind == Token.Kind.SIGN) {
        take(OPERATOR);
      }
      tokens.add(
          new Token(
              kind == Token.Kind.WORD && last.is(".") ? Token.Kind.QUOTED_NAME : kind,
              matcher.group()));
    }
  }

  private boolean take(Pattern pattern) {
    boolean found = matcher.usePattern(pattern).region(at, sql.length()).lookingAt();
    at = found ? matcher.end() : at;
    return found;
  }

  private void quoted(char quote) {
    boolean isName = quote == '`' || (quote == '"' && settings.ansiQuotes());
    StringBuilder content = new StringBuilder();
    at = QuotedStrings.read(sql, at, !isName && settings.backslashEscapes(), content);
    tokens.add(new Token(isName ? Token.Kind.QUOTED_NAME : Token.Kind.STRING, content.toString()));
  }

  private void comment() {
    int start = at;
    boolean versioned = take(VERSIONED) && (settings.mariaDb() || matcher.group(1).isEmpty());
    if (versioned && obeyed(matcher.group(2), !matcher.group(1).isEmpty())) {
      inVersionedComment = true;
      return;
    }
    int end = sql.indexOf("*/", start + 2);
    // A versioned comment may have one other comment inside it.
    int inner = sql.indexOf("/*", start + 2);
    if (versioned && inner >= 0 && inner < end) {
      end = sql.indexOf("*/", end + 2);
    }
    at = end < 0 ? sql.length() : end + 2;
  }

  private boolean obeyed(@Nullable String digits, boolean forMariaDb) {
    int version = digits == null ? 0 : Integer.parseInt(digits);
    boolean forNewerMySql = version >= 50_700 && version <= 99_999 && !forMariaDb;
    return version <= settings.version() && !(settings.mariaDb() && forNewerMySql);
  }
}
