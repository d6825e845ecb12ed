package io.combline.warehouse;

import io.combline.core.ComblineException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries protections over in PostgreSQL when rows, or a name, pass from one table to another. */
final class Succession {
  private static final Logger LOG = LoggerFactory.getLogger(Succession.class);

  private Succession() {}

  /**
   * Protects a new table like another with the same columns. An owner or a policy that it cannot be
   * given leaves it closed to more roles than the other, and never to fewer.
   */
  static void protectCopy(Slot copy, Slot original) {
    if (!copy.session().dialect().postgres()) {
      return;
    }
    Protections model = new Protections(original);
    new Protections(copy).setGrants(model.grants());
    copyRowSecurity(copy, original);
    Map<String, String> owner = Map.of("table", copy.qualified(), "owner", model.owner());
    copy.session()
        .refusalOfPart(() -> copy.session().execute("set-owner", owner))
        .ifPresent(
            cause ->
                LOG.warn(
                    "{}: the copy of {} cannot be given to its owner. Run: GRANT CREATE ON SCHEMA {} TO {}; and then set the copy's owner. {}",
                    copy.place().source(),
                    original.qualified(),
                    copy.place().quotedSchema(),
                    model.owner(),
                    cause));
  }

  private static void copyRowSecurity(Slot to, Slot from) {
    new Protections(to).enableRowSecurityLike(new Protections(from));
    new Policies(to)
        .copyFrom(new Policies(from))
        .ifPresent(
            cause ->
                LOG.warn(
                    "{}: the policies of {} do not fit the table that takes its rows or its old name, which shows no rows until you create some for it. {}",
                    to.place().source(),
                    from.qualified(),
                    cause));
  }

  /** Throws if a table's rows would have more readers in the table that it inherits. */
  static void requireNoNewReaders(Slot donor, Slot home) {
    if (!donor.session().dialect().postgres()) {
      return;
    }
    if (new Protections(donor).hasRowSecurity()
        && !(new Protections(home).hasRowSecurity()
            && new Policies(home).sameAs(new Policies(donor)))) {
      throw ComblineException.check(
          "It takes over %s, which lacks the row security of %s. Give both the same policies, or drop that table."
              .formatted(home.qualified(), donor.qualified()));
    }
    List<Grant> own = grants(donor);
    List<String> gaining =
        grants(home).stream()
            .filter(grant -> grant.reads() && !grant.isCoveredBy(own))
            .map(grant -> grant.role().isEmpty() ? "PUBLIC" : grant.role())
            .distinct()
            .toList();
    // Nobody has decided who may read a table such as gh-ost's, so its new name does.
    if (!gaining.isEmpty() && !new Protections(donor).hasGrantsOfNewTable(donor.place())) {
      throw ComblineException.check(
          "It takes over %s, where %s may read more than in %s. Give both the same grants, or drop that table."
              .formatted(home.qualified(), gaining, donor.qualified()));
    }
  }

  /**
   * Closes a table to those who could not read the last one of the name that it takes.
   *
   * @param isNew whether it has just been created, and so has no protections of its own
   */
  static void protectName(Slot table, boolean isNew, Slot last) {
    Protections protections = new Protections(table);
    if (new Protections(last).hasRowSecurity()) {
      if (!protections.hasRowSecurity()) {
        // Its own policies were idle, and would now let further roles in.
        table.session().executeResults("policies", table.qualified(), table.qualified());
        copyRowSecurity(table, last);
      } else if (!new Policies(table).sameAs(new Policies(last))) {
        throw ComblineException.check(
            "It takes the old name of %s, whose policies differ from those of %s. Give both the same."
                .formatted(last.qualified(), table.qualified()));
      }
    }
    List<Grant> own = protections.grants();
    List<Grant> theirs = grants(last);
    List<Grant> wanted = new ArrayList<>();
    if (isNew) {
      wanted.addAll(theirs);
    } else {
      own.stream()
          .filter(grant -> !grant.reads() || grant.isCoveredBy(theirs))
          .forEach(wanted::add);
      theirs.stream()
          .filter(grant -> grant.reads() && grant.isCoveredBy(own) && !grant.isCoveredBy(wanted))
          .forEach(wanted::add);
    }
    if (!Set.copyOf(wanted).equals(Set.copyOf(own))) {
      protections.setGrants(List.of());
      protections.restore(wanted, table.entry().fields());
    }
  }

  private static List<Grant> grants(Slot slot) {
    return Stream.concat(
            new Protections(slot).grants().stream(), slot.holding().withheld().stream())
        .toList();
  }
}
