package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetProgress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which table in the target each job fills, and gives the tables their names. A table
 * follows its rows through renames and when it is dropped, with all that its users have given it. A
 * new table of the source inherits the one that had its name, whose rows then go into a copy.
 */
final class Placement {
  private static final Logger LOG = LoggerFactory.getLogger(Placement.class);
  private static final String EMPTIED = "it is empty, and waits for a table of its old name";

  private final Batch batch;
  private final Session session;

  /** The tables that nothing needs any more. */
  private final List<Slot> orphans = new ArrayList<>();

  /** Those of all tables, so that an arrival need not look through them. */
  private final Set<TableName> formerNames = new HashSet<>();

  private final List<TargetProgress.Leftover> leftovers = new ArrayList<>();

  Placement(Batch batch) {
    this.batch = batch;
    this.session = batch.session();
  }

  /** Before the jobs are prepared. */
  void assign() {
    batch.jobs().forEach(Placement::noteRename);
    Map<Slot, TableJob> users = users();
    List<TableJob> arriving =
        batch.jobs().stream().filter(job -> job.isLive() && !job.isInPlace()).toList();
    for (TableJob job : arriving) {
      TableJob user = users.get(job.target());
      // Two tables that both go on in the source each keep their own.
      if (job.target().isHeld() && !(user != null && user.isLive() && job.home().isPresent())) {
        inherit(job, job.target(), users);
      } else if (job.target().isHeld()) {
        addFormerName(job.target(), job.table().name());
      }
    }
    Map<TableName, Slot> left = new HashMap<>();
    for (Slot slot : tables()) {
      TableJob user = users.get(slot);
      TableName name = user == null ? slot.holding().sourceName() : user.bequeaths();
      if (name != null) {
        // Of two tables that were dropped under one name, the later one has the higher id.
        left.merge(name, slot, (a, b) -> a.holding().tableId() > b.holding().tableId() ? a : b);
      }
    }
    for (TableJob job : arriving) {
      Slot predecessor = left.get(job.table().name());
      boolean copied = job.table().served() != null;
      if (predecessor != null && copied && !job.isInPlace() && !job.hasFailed()) {
        inherit(job, predecessor, users);
      }
    }
    for (TableJob job : batch.jobs()) {
      job.home()
          .filter(home -> job.hasOwnRows() && !home.place().equals(job.target().place()))
          // A live table stays stale rather than lose its triggers.
          .filter(home -> !job.isLive() || session.dialect() != Dialect.MARIADB)
          .filter(home -> !home.canChangeSchema())
          .ifPresent(home -> job.attempt(() -> copyOut(job)));
    }
  }

  private static void noteRename(TableJob job) {
    job.home()
        .ifPresent(
            home -> {
              TableName name = home.holding().sourceName();
              if (name != null && !name.equals(job.table().name())) {
                addFormerName(home, name);
              }
            });
  }

  private static void addFormerName(Slot slot, TableName name) {
    slot.put(slot.entry().with(slot.holding().withFormerName(name)));
  }

  /** A name that has a table again has its protections there. */
  private void forgetTakenNames() {
    Set<TableName> taken = new HashSet<>();
    batch.jobs().stream()
        .filter(job -> job.isLive() && job.isInPlace())
        .forEach(job -> taken.add(job.table().name()));
    for (Slot slot : tables()) {
      List<TableName> free =
          slot.holding().formerNames().stream().filter(name -> !taken.contains(name)).toList();
      slot.put(slot.entry().with(slot.holding().withFormerNames(free)));
    }
  }

  private void inherit(TableJob heir, Slot predecessor, Map<Slot, TableJob> users) {
    TableJob user = users.get(predecessor);
    if (user == null || heir.attempt(() -> copyOut(user))) {
      heir.inherit(predecessor);
      users.put(predecessor, heir);
    } else {
      user.fail(
          "Its rows cannot be copied out of the table that " + heir.table().name() + " takes.");
    }
  }

  /** Gives a job a copy of its table, in the schema where it belongs, and frees the original. */
  private void copyOut(TableJob job) {
    Slot original = job.home().orElseThrow();
    original.requireNoAccessPolicy();
    Entry entry = original.entry();
    Destination place = job.target().place();
    Slot copy = place.createLike(original);
    Protections protections = new Protections(original);
    if (!entry.fields().isEmpty()) {
      protections.withAllRows(
          () ->
              session.execute(
                  "copy-rows",
                  Map.of(
                      "table", copy.qualified(),
                      "from", original.qualified(),
                      "fields", entry.fields())));
    }
    Succession.protectCopy(copy, original);
    admit(job, original.place());
    Holding held = original.holding();
    copy.commit(entry.with(held.standingFor(null, !job.isLive())));
    original.forgetKeys();
    original.commit(
        entry
            .with(held.orphaned().standingFor(job.bequeaths(), !job.isLive()))
            .behind(Table.State.COPYING, null, 0));
    job.movedTo(copy);
  }

  /** Closes the schema of a dropped table to those who could not reach the table before. */
  private static void admit(TableJob job, Destination from) {
    Destination place = job.target().place();
    if (place.equals(from)) {
      return;
    }
    if (job.isHidden()) {
      Protections.close(place);
    } else if (!job.isLive() && !job.home().orElseThrow().holding().dropped()) {
      Protections.closeLike(place, from.schema());
    }
  }

  /** Once the tables have their rows. On PostgreSQL it is part of the batch's transaction. */
  void arrange() {
    List<TableJob> waiting =
        new ArrayList<>(batch.jobs().stream().filter(TableJob::shouldMove).toList());
    for (Slot slot : tables()) {
      formerNames.addAll(slot.holding().formerNames());
    }
    while (!waiting.isEmpty()) {
      moveWithChain(waiting.remove(waiting.size() - 1), waiting);
    }
    forgetTakenNames();
    Map<Slot, TableJob> users = users();
    Set<Slot> targets = new HashSet<>();
    Set<TableName> awaited = new HashSet<>();
    for (TableJob job : batch.jobs()) {
      targets.add(job.target());
      if (!job.isLive() || !job.isInPlace()) {
        awaited.add(job.table().name());
      }
    }
    for (Slot slot : tables()) {
      TableJob user = users.get(slot);
      if (targets.contains(slot) || (user != null && user.hasRowsIn(slot))) {
        continue;
      }
      if (user != null || awaited.contains(slot.holding().sourceName())) {
        setAside(slot, user);
      } else {
        orphans.add(slot);
      }
    }
    batch
        .places()
        .values()
        .forEach(
            place -> place.ledger().forgetEmpty(name -> targets.contains(new Slot(place, name))));
  }

  /** After the commit. One transaction could not hold the locks of thousands. */
  void dropOrphans() {
    for (Slot slot : orphans) {
      session.checkConstraintsAtOnce();
      drop(slot);
      slot.place().ledger().commit();
    }
  }

  /** The tables that still show rows which they should not. */
  List<TargetProgress.Leftover> leftovers() {
    return Stream.concat(
            batch.jobs().stream().flatMap(job -> job.leftover().stream()), leftovers.stream())
        .toList();
  }

  /** First moves the table that has the job's name, which in a swap wants this one's. */
  private void moveWithChain(TableJob job, List<TableJob> waiting) {
    Slot start = job.home().orElseThrow();
    Optional<TableJob> blocker =
        job.target().isHeld()
            ? waiting.stream().filter(other -> other.hasRowsIn(job.target())).findFirst()
            : Optional.empty();
    if (blocker.isPresent()) {
      if (waiting.stream().anyMatch(other -> other.target().equals(start))
          && !job.attemptMove(() -> move(job, start.place().workSlot()))) {
        return;
      }
      waiting.remove(blocker.get());
      moveWithChain(blocker.get(), waiting);
    }
    boolean arrived =
        job.attemptMove(() -> vacate(job.target())) && job.attemptMove(() -> arrive(job));
    if (!arrived && !start.isHeld()) {
      job.attemptMove(() -> move(job, start));
    }
  }

  private void vacate(Slot slot) {
    slot.requireFreeOrOurs();
    if (!slot.isHeld()) {
      return;
    }
    TableJob user = users().get(slot);
    if (user != null && user.hasRowsIn(slot)) {
      throw ComblineException.check(
          "Its name is still that of %s, which is stale.".formatted(user.table().name()));
    }
    Slot aside = slot.place().workSlot();
    slot.moveTo(aside);
    if (user != null) {
      user.movedTo(aside);
    }
  }

  private void arrive(TableJob job) {
    Slot from = job.home().orElseThrow();
    Holding held = from.holding();
    Protections protections = new Protections(from);
    List<Grant> withheld = new ArrayList<>();
    if (job.isHidden()) {
      withheld.addAll(held.withheld());
      withheld.addAll(protections.grants());
      protections.setGrants(List.of());
    } else if (!held.withheld().isEmpty()) {
      protections.restore(held.withheld(), held.fields());
    }
    if (job.isLive() && session.dialect().postgres() && formerNames.contains(job.table().name())) {
      tables().stream()
          .filter(
              last ->
                  !last.equals(from) && last.holding().formerNames().contains(job.table().name()))
          .forEach(last -> Succession.protectName(from, job.isCreated(), last));
    }
    admit(job, from.place());
    TableName name = job.isLive() ? job.table().name() : job.bequeaths();
    move(job, job.target());
    job.target()
        .put(
            job.target().entry().with(held.withholding(withheld).standingFor(name, !job.isLive())));
  }

  private static void move(TableJob job, Slot to) {
    Slot from = job.home().orElseThrow();
    // Its conflicts stay under the old name, which another table may take.
    from.forgetKeys();
    from.moveTo(to);
    job.movedTo(to);
  }

  /** Keeps a table without its rows, for the sake of what its users have given it. */
  private void setAside(Slot slot, @Nullable TableJob heir) {
    if (EMPTIED.equals(slot.entry().reason())) {
      return;
    }
    Slot aside = slot.place().workSlot();
    step(() -> {
          slot.moveTo(aside);
          if (heir != null) {
            heir.movedTo(aside);
          }
        })
        .ifPresentOrElse(
            cause -> noteLeftover(slot, "It cannot be set aside. " + cause),
            () -> empty(aside, EMPTIED));
  }

  private void drop(Slot slot) {
    Optional<String> refusal =
        step(
            () -> {
              slot.forgetKeys();
              slot.execute("drop-table");
            });
    if (refusal.isEmpty()) {
      slot.place().ledger().remove(slot.name());
      return;
    }
    String cause = "The source no longer has it, but it cannot be dropped. " + refusal.get();
    if (!slot.holding().dropped()) {
      noteLeftover(slot, cause);
    } else if (!Objects.equals(slot.entry().reason(), cause + " It is empty now.")) {
      // Its rows may be kept no longer, whoever has a view of it.
      empty(slot, cause + " It is empty now.");
    }
  }

  private void empty(Slot slot, String reason) {
    step(() -> {
          slot.requireNoCascade();
          new Protections(slot).withAllRows(() -> slot.execute("empty"));
        })
        .ifPresentOrElse(
            cause -> noteLeftover(slot, "Its rows cannot be deleted. " + cause),
            () -> note(slot, reason, 0));
  }

  private void noteLeftover(Slot slot, String reason) {
    long earlier = slot.entry().behindSinceMillis();
    long since = earlier > 0 ? earlier : batch.pace().startedMillis();
    note(slot, reason, since);
    leftovers.add(new TargetProgress.Leftover(slot.qualified(), reason, since));
  }

  private void note(Slot slot, String reason, long sinceMillis) {
    Entry entry = slot.entry();
    if (!reason.equals(entry.reason()) && !reason.equals(EMPTIED)) {
      LOG.warn("{}: {}: {}", batch.source(), slot.qualified(), reason);
    }
    slot.put(entry.with(slot.holding().orphaned()).behind(Table.State.STALE, reason, sinceMillis));
  }

  private Optional<String> step(Runnable statements) {
    return session.refusalOfDefinition(statements);
  }

  private List<Slot> tables() {
    return batch.places().values().stream().flatMap(Destination::tables).toList();
  }

  /** The job that fills each table, or still needs its rows. */
  private Map<Slot, TableJob> users() {
    Map<Slot, TableJob> users = new HashMap<>();
    batch.jobs().forEach(job -> job.slots().forEach(slot -> users.put(slot, job)));
    return users;
  }
}
