package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import io.combline.extractor.mysql.schema.TableSelection;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A statement's tokens, and a cursor for reading its verb and the names after it. */
final class LoggedStatement {
  private final List<Token> tokens;
  private final ParserSettings settings;
  private final TableSelection selection;
  private int at;

  LoggedStatement(List<Token> all, ParserSettings settings, TableSelection selection) {
    // MariaDB's SET STATEMENT … FOR only sets variables for what follows.
    boolean prefixed = all.size() > 2 && all.get(0).is("SET") && all.get(1).is("STATEMENT");
    this.tokens =
        prefixed ? all.stream().dropWhile(token -> !token.is("FOR")).skip(1).toList() : all;
    this.settings = settings;
    this.selection = selection;
  }

  /** Returns a cursor over other tokens. */
  LoggedStatement with(List<Token> others, ParserSettings theirSettings) {
    return new LoggedStatement(others, theirSettings, selection);
  }

  ParserSettings settings() {
    return settings;
  }

  List<Token> tokens() {
    return tokens;
  }

  Token token(int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : Token.END;
  }

  int at() {
    return at;
  }

  boolean hasMore() {
    return at < tokens.size();
  }

  Token peek() {
    return token(at);
  }

  Token next() {
    return token(at++);
  }

  /** Moves past the next token if it is one of these words, and returns whether it was. */
  boolean take(String... words) {
    boolean found = token(at).is(words);
    at += found ? 1 : 0;
    return found;
  }

  /** Moves past the next token, which must be one of these words. */
  void expect(String... words) {
    UnsupportedDdlException.require(take(words));
  }

  /** Reads the rest of a list's item, up to the comma or parenthesis that ends it. */
  List<Token> item() {
    int start = at;
    for (int depth = 0; hasMore() && (depth > 0 || !peek().is(",", ")")); at++) {
      depth += peek().is("(") ? 1 : peek().is(")") ? -1 : 0;
    }
    return tokens.subList(start, at);
  }

  void skipAll(String... words) {
    while (token(at).is(words)) {
      at++;
    }
  }

  /** Moves past the first token that is one of these words, and returns it. */
  Token seek(String... words) {
    while (hasMore() && !token(at).is(words)) {
      at++;
    }
    return next();
  }

  /** Moves past IF EXISTS or IF NOT EXISTS, and says whether it was there. */
  boolean takeIfExists() {
    boolean found = take("IF");
    skipAll("NOT", "EXISTS");
    return found;
  }

  /** Reads a table's name, and MariaDB's WAIT or NOWAIT after it. */
  TableName table() {
    take(".");
    TableName name = tableAt(at);
    at += token(at + 1).is(".") ? 3 : 1;
    if (take("WAIT")) {
      at++;
    }
    take("NOWAIT");
    return name;
  }

  List<TableName> tables() {
    List<TableName> names = new ArrayList<>();
    do {
      names.add(table());
    } while (take(","));
    return names;
  }

  TableName tableAt(int index) {
    return token(index + 1).is(".")
        ? selection.name(token(index).text(), token(index + 2).text())
        : selection.name(settings.query().database(), token(index).text());
  }

  /** Returns everything in a range of tokens that could be a table's name. */
  Set<TableName> possibleTables(int from, int to) {
    return IntStream.range(from, Math.min(to, tokens.size()))
        .filter(i -> token(i).isName() && !isQualified(i))
        .mapToObj(this::tableAt)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Returns the names that stand where a query lists its tables. */
  List<TableName> tablesRead() {
    int from = tokens.stream().takeWhile(token -> !token.is("FROM")).toList().size();
    return IntStream.range(from, tokens.size())
        .filter(i -> token(i).isName() && token(i - 1).is("FROM", "JOIN", "STRAIGHT_JOIN", ","))
        .mapToObj(this::tableAt)
        .toList();
  }

  /**
   * Returns whether a schema's name comes before this name. MariaDB also accepts a dot with no
   * schema before it.
   */
  private boolean isQualified(int index) {
    Token before = token(index - 2);
    return token(index - 1).is(".")
        && before.isName()
        && !before.is("FROM", "JOIN", "UPDATE", "USING");
  }

  /** Returns the tokens from the cursor on. */
  List<Token> rest() {
    return tokens.subList(Math.min(at, tokens.size()), tokens.size());
  }

  boolean contains(String word) {
    return tokens.stream().anyMatch(token -> token.is(word));
  }
}
