package io.combline.hive.ddlscan;

import io.combline.core.ComblineException;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.nio.file.Path;
import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** The rules of a {@code rename.csv}. Templates know them as {@code $renameDefinitions}. */
public final class RenameRules {
  private static final String ANY = "*";
  private static final String KEEP = "-";
  private static final int FIELDS = 6;

  private record Names(String schema, String table, String column) {
    Stream<String> all() {
      return Stream.of(schema, table, column);
    }
  }

  private record Rule(int line, Names from, Names to) {}

  private final Path file;
  private final Map<Names, Rule> rules = new LinkedHashMap<>();

  private RenameRules(Path file) {
    this.file = file;
  }

  public static RenameRules read(Path file) {
    RenameRules renames = new RenameRules(file);
    List<String> lines = TextFiles.read(file).lines().toList();
    for (int index = 0; index < lines.size(); index++) {
      // Spreadsheets save an empty row as commas, and may quote any cell.
      if (!lines.get(index).matches("[\\s,\"]*(#.*)?")) {
        renames.add(renames.parse(index + 1, lines.get(index)));
      }
    }
    return renames;
  }

  private Rule parse(int line, String text) {
    String[] fields = text.split(",", FIELDS);
    String last = fields[fields.length - 1].strip().split("\\s", 2)[0].replaceFirst(",+$", "");
    if (fields.length < FIELDS || last.contains(",")) {
      throw invalid(line, "it does not have six fields with commas between them");
    }
    fields[FIELDS - 1] = last;
    List<String> names =
        Stream.of(fields).map(field -> field.strip().replaceFirst("^\"(.*)\"$", "$1")).toList();
    return new Rule(
        line,
        new Names(names.get(0), names.get(1), names.get(2)),
        new Names(names.get(3), names.get(4), names.get(5)));
  }

  private void add(Rule rule) {
    Optional<String> fault = fault(rule.from(), rule.to());
    if (fault.isPresent()) {
      throw invalid(rule.line(), fault.get());
    }
    Rule earlier = rules.putIfAbsent(rule.from(), rule);
    if (earlier != null) {
      throw invalid(rule.line(), "line " + earlier.line() + " has the same old names");
    }
  }

  private static Optional<String> fault(Names from, Names to) {
    boolean schema = changes(from.schema(), to.schema());
    boolean table = changes(from.table(), to.table());
    boolean column = changes(from.column(), to.column());
    if (Stream.concat(from.all(), to.all()).anyMatch(String::isEmpty)) {
      return Optional.of("a field is empty");
    }
    if (from.all().anyMatch(KEEP::equals) || to.all().anyMatch(name -> name.contains(ANY))) {
      return Optional.of("* belongs among the old names, and - among the new");
    }
    if (from.all().anyMatch(name -> name.contains(ANY) && !name.equals(ANY))) {
      return Optional.of("* stands only for a whole name");
    }
    if (!schema && !table && !column) {
      return Optional.of("it renames nothing");
    }
    if ((schema && from.schema().equals(ANY))
        || (table && from.table().equals(ANY))
        || (column && from.column().equals(ANY))) {
      return Optional.of("it gives a new name to *");
    }
    if ((schema || table) && !from.column().equals(ANY)) {
      return Optional.of("a rule for a schema or table needs * as its column");
    }
    return Optional.empty();
  }

  private static boolean changes(String from, String to) {
    return !to.equals(KEEP) && !to.equals(from);
  }

  private ComblineException invalid(int line, String cause) {
    return ComblineException.user(
        """
        Invalid rule in %s, line %d: %s.
        Write the old schema, table and column, then the new ones, like shop,orders,*,-,sales,-\
        """
            .formatted(file, line, cause));
  }

  public String getDefinitionsFile() {
    return file.toString();
  }

  TableName table(TableName old) {
    Names exact = new Names(old.schema(), old.table(), ANY);
    return new TableName(
        first(Names::schema, exact, new Names(old.schema(), ANY, ANY)).orElse(old.schema()),
        first(Names::table, exact, new Names(ANY, old.table(), ANY)).orElse(old.table()));
  }

  String column(TableName table, String old) {
    return first(
            Names::column,
            new Names(table.schema(), table.table(), old),
            new Names(table.schema(), ANY, old),
            new Names(ANY, table.table(), old),
            new Names(ANY, ANY, old))
        .orElse(old);
  }

  private Optional<String> first(Function<Names, String> part, Names... mostSpecificFirst) {
    return Stream.of(mostSpecificFirst)
        .map(rules::get)
        .filter(Objects::nonNull)
        .map(rule -> part.apply(rule.to()))
        .filter(name -> !name.equals(KEEP))
        .findFirst();
  }

  /**
   * Returns a warning for each rule that misses these tables only by letter case or by how accents
   * are encoded.
   */
  public List<String> nearMisses(List<TableSchema> tables) {
    return rules.values().stream()
        .filter(rule -> !applies(rule, tables, String::equals))
        .filter(rule -> applies(rule, tables, RenameRules::lookAlike))
        .map(
            rule ->
                "%s, line %d is not applied: its letter case or accents are not the source's."
                    .formatted(file, rule.line()))
        .toList();
  }

  private static boolean lookAlike(String left, String right) {
    return Normalizer.normalize(left, Form.NFC)
        .equalsIgnoreCase(Normalizer.normalize(right, Form.NFC));
  }

  private static boolean applies(
      Rule rule, List<TableSchema> tables, BiPredicate<String, String> same) {
    BiPredicate<String, String> matches = same.or((pattern, name) -> pattern.equals(ANY));
    return tables.stream()
        .filter(table -> matches.test(rule.from().schema(), table.name().schema()))
        .filter(table -> matches.test(rule.from().table(), table.name().table()))
        .flatMap(table -> table.columns().stream())
        .anyMatch(column -> matches.test(rule.from().column(), column.name()));
  }
}
