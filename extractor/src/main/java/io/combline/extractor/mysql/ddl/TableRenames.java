package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.schema.TableDraft;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives tables their new names, and updates the foreign keys that refer to them. */
final class TableRenames {
  /** The renaming of one table. */
  record Step(TableName from, TableName to) {}

  private final FollowedTables tables;
  private final Cascades cascades;
  private final DmlStatements dml;
  private final ChildTables children;
  private final MisplacedRows misplaced;

  TableRenames(
      FollowedTables tables, Cascades cascades, DmlStatements dml, MisplacedRows misplaced) {
    this.tables = tables;
    this.cascades = cascades;
    this.dml = dml;
    this.children = new ChildTables(tables);
    this.misplaced = misplaced;
  }

  /** Handles RENAME TABLE. The cursor must be just after those two words. */
  void apply(LoggedStatement statement) {
    statement.takeIfExists();
    List<Step> steps = new ArrayList<>();
    do {
      TableName from = statement.table();
      statement.take("TO");
      steps.add(new Step(from, statement.table()));
    } while (statement.take(","));
    apply(steps, statement);
  }

  void apply(List<Step> steps, LoggedStatement statement) {
    if (statement.settings().query().doubtful()) {
      steps.stream()
          .flatMap(step -> Stream.of(step.from(), step.to()))
          .forEach(
              name -> {
                tables.appeared(name, "it may have been renamed");
                children.doubtAllOf(name);
              });
      return;
    }
    // Which final names are published is decided first, since the steps of a swap take the real
    // table away for a moment.
    List<Boolean> published =
        IntStream.range(0, steps.size())
            .mapToObj(i -> tables.isPublished(lastName(steps, i)))
            .toList();
    for (int i = 0; i < steps.size(); i++) {
      cascades.renaming(steps.get(i).from(), steps.get(i).to(), lastName(steps, i));
    }
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      boolean mayBeParent = children.mayBeParent(step.from());
      boolean followed = tables.schema(step.from()).isPresent();
      if (followed && published.get(i) && !tables.isHidden(step.to())) {
        TableDraft draft = new TableDraft(tables.schema(step.from()).orElseThrow());
        draft
            .foreignKeys()
            .replaceAll(
                key -> ForeignKeyNames.renamed(key, step.from(), step.to(), tables.selection()));
        tables.altered(step.from(), draft.renamed(step.to()));
      } else {
        tables.dropped(step.from());
        if (published.get(i) && step.to().equals(lastName(steps, i))) {
          tables.appeared(step.to(), step.from() + " was renamed to it");
        }
      }
      dml.renamed(step.from(), step.to());
      misplaced.renamed(step.from(), step.to());
      children.parentReplaced(step.to());
      if (mayBeParent) {
        children.parentRenamed(step.from(), step.to());
      }
    }
  }

  /** Returns the name that the table of one step has after all steps. */
  private static TableName lastName(List<Step> steps, int index) {
    TableName name = steps.get(index).to();
    for (Step later : steps.subList(index + 1, steps.size())) {
      name = later.from().equals(name) ? later.to() : name;
    }
    return name;
  }
}
