package io.combline.extractor.mysql.ddl;

import io.combline.extractor.mysql.schema.Constants;
import io.debezium.ddl.parser.mariadb.generated.MariaDBLexer;
import io.debezium.ddl.parser.mariadb.generated.MariaDBParser;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;

/**
 * The parse tree of a CREATE TABLE or ALTER TABLE. It comes from Debezium's grammar for MariaDB,
 * which also covers nearly all of MySQL's syntax. The grammar is given placeholders for names,
 * strings and numbers, and {@link #tokens} maps its nodes back to the real tokens.
 */
final class DdlSyntax {
  private static final int MOST_RETRIES = 20;
  private static final String STRING = "'S'";
  private static final String NAME = "A_NAME";

  private final List<Token> tokens;
  private final NavigableMap<Integer, Integer> indexByOffset = new TreeMap<>();
  private final ParseTree statement;

  /**
   * @param verb CREATE or ALTER
   * @param body what follows the table's name
   */
  DdlSyntax(String verb, List<Token> body) {
    tokens = Simplifier.simplify(body);
    List<String> spellings =
        tokens.stream().map(DdlSyntax::spelling).collect(Collectors.toCollection(ArrayList::new));
    // The grammar takes a character set's name as a string, but not in backticks.
    for (int i = 1; i < tokens.size(); i++) {
      if (tokens.get(i).kind() == Token.Kind.QUOTED_NAME
          && namesCharset(tokens.get(i - 1).is("=") ? i - 2 : i - 1)) {
        spellings.set(i, STRING);
      }
    }
    statement = parse(verb, spellings, MOST_RETRIES);
  }

  private boolean namesCharset(int index) {
    return index > 0
        && tokens.get(index).is("SET")
        && tokens.get(index - 1).is("CHARACTER", "CHAR");
  }

  private static String spelling(Token token) {
    return switch (token.kind()) {
      case STRING -> STRING;
      case QUOTED_NAME -> NAME;
      case NUMBER, CLOCK -> "1";
      case SIGN -> token.text();
      // The grammar lacks INET4 and INET6, but accepts UUID wherever they may stand.
      case WORD ->
          token.is("INET4", "INET6")
              ? "UUID"
              : Constants.isAscii(token.text()) ? token.keyword() : NAME;
    };
  }

  private ParseTree parse(String verb, List<String> spellings, int retries) {
    StringBuilder text = new StringBuilder(verb + " TABLE " + NAME);
    indexByOffset.clear();
    for (String spelling : spellings) {
      indexByOffset.put(text.append(' ').length(), indexByOffset.size());
      text.append(spelling);
    }
    MariaDBLexer lexer = new MariaDBLexer(CharStreams.fromString(text.toString()));
    MariaDBParser parser = new MariaDBParser(new CommonTokenStream(lexer));
    lexer.removeErrorListeners();
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    try {
      MariaDBParser.RootContext root = parser.root();
      if (root.sqlStatements().sqlStatement().size() != 1) {
        throw UnsupportedDdlException.notUnderstood();
      }
      return root.sqlStatements().sqlStatement(0).ddlStatement().getChild(0);
    } catch (ParseCancellationException e) {
      // The grammar reserves more words than the servers do, so the word that it stopped at is
      // tried again as a name.
      Integer stuck =
          e.getCause() instanceof RecognitionException cause
              ? indexByOffset.get(cause.getOffendingToken().getStartIndex())
              : null;
      if (stuck == null
          || retries == 0
          || !tokens.get(stuck).isName()
          || spellings.get(stuck).equals(NAME)) {
        throw UnsupportedDdlException.notUnderstood();
      }
      spellings.set(stuck, NAME);
      return parse(verb, spellings, retries - 1);
    }
  }

  <T> T statement(Class<T> kind) {
    if (!kind.isInstance(statement)) {
      throw UnsupportedDdlException.notUnderstood();
    }
    return kind.cast(statement);
  }

  List<Token> tokens(ParserRuleContext node) {
    return indexByOffset
        .subMap(node.getStart().getStartIndex(), true, node.getStop().getStopIndex(), true)
        .values()
        .stream()
        .map(tokens::get)
        .toList();
  }

  /** Returns the text of a node's last token, which for a name or a string is the whole node. */
  String text(ParserRuleContext node) {
    List<Token> all = tokens(node);
    return all.get(all.size() - 1).text();
  }

  /** Returns the names that are directly in a node. */
  List<String> names(ParserRuleContext node) {
    return node.getRuleContexts(MariaDBParser.UidContext.class).stream().map(this::text).toList();
  }

  /** Returns the names of a key's columns, without their lengths and directions. */
  List<String> columnNames(List<MariaDBParser.IndexColumnNameContext> parts) {
    return parts.stream().map(part -> tokens(part).get(0).text()).toList();
  }

  /** Returns whether the keyword is directly in a node, and not within one of its child rules. */
  static boolean has(ParserRuleContext node, String keyword) {
    return node.children.stream()
        .anyMatch(child -> child.getChildCount() == 0 && child.getText().equals(keyword));
  }

  /** Returns a node's first child rule of some kind, if it has one. */
  static <T extends ParserRuleContext> Optional<T> child(ParserRuleContext node, Class<T> kind) {
    return node.getRuleContexts(kind).stream().findFirst();
  }
}
