package io.combline.engine.privacy;

import io.combline.core.model.FormerNames;
import io.combline.core.model.TablePattern;
import java.util.List;
import java.util.stream.Stream;

/**
 * One entry under {@code columns} in the config, which limits what is stored of some tables. Its
 * column names are in lower case.
 *
 * @param only the allowed columns, or empty to allow all. A hashed column is allowed too
 */
public record ColumnRule(
    TablePattern tables, List<String> exclude, List<String> only, List<String> hash) {
  boolean appliesTo(FormerNames formerNames) {
    return formerNames.tables().stream().anyMatch(tables::matches);
  }

  /** Returns the columns that the rule excludes or hashes by name. */
  Stream<String> hidden() {
    return Stream.concat(exclude.stream(), hash.stream());
  }

  /** Whether a column that has had these names is left out. */
  boolean excludes(List<String> names, FormerNames formerNames) {
    return names.stream().anyMatch(exclude::contains)
        || (!only.isEmpty() && !hashes(names) && !allows(names, formerNames));
  }

  boolean hashes(List<String> names) {
    return names.stream().anyMatch(hash::contains);
  }

  /** A column does not become allowed by taking the name of one that was. */
  private boolean allows(List<String> names, FormerNames formerNames) {
    return only.contains(names.get(0))
        || names.stream()
            .filter(name -> only.contains(name) && !formerNames.dropped().contains(name))
            .anyMatch(
                name ->
                    formerNames.columns().values().stream()
                            .filter(all -> all.contains(name))
                            .count()
                        == 1);
  }
}
