package io.combline.hive.catalog;

import io.combline.core.model.ColumnType;
import io.combline.hive.session.HiveErrors;
import io.combline.hive.sql.Latin1;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import io.combline.hive.sql.TableDeclaration.DeclaredColumn;
import io.combline.hive.sql.Templates;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fits a view's names and comments to the characters that the metastore holds. Hive does not tell
 * which those are, and sites often convert only some of the metastore's columns to Unicode.
 *
 * <p>So the first character beyond {@link Latin1} is tried in a <i>probe</i>, a small view in the
 * internal database. A database that lacks the character either stores a question mark or refuses,
 * and then the probe is made with a question mark. It stays as the answer, since Hive retries a
 * refused write for many seconds, and since names must not change when a metastore is converted.
 */
public final class MetastoreText {
  private static final Logger LOG = LoggerFactory.getLogger(MetastoreText.class);

  private enum Place {
    COLUMN_NAME,
    COLUMN_COMMENT,
    TABLE_COMMENT
  }

  /** The characters of which a metastore holds all or none. */
  private enum Range {
    /** Glue refuses these in a column's comment. */
    LINE_BREAKS,
    UNICODE,
    /** MySQL's utf8mb3 lacks the characters above U+FFFF. */
    EMOJI
  }

  private final CatalogReader catalog;
  private final Map<String, Boolean> answers = new HashMap<>();

  /** It remembers its answers, so it should serve only one publish. */
  public MetastoreText(CatalogReader catalog) {
    this.catalog = catalog;
  }

  /** Asks Hive nothing while all of the text is latin1. */
  public synchronized TableDeclaration fit(TableDeclaration declaration) {
    return new TableDeclaration(
        declaration.name(),
        Latin1.comment(declaration.comment(), one -> holds(Place.TABLE_COMMENT, one)),
        declaration.columns().stream().map(this::fit).toList());
  }

  private DeclaredColumn fit(DeclaredColumn column) {
    String name = column.field().name();
    boolean kept =
        name.codePoints().allMatch(one -> Latin1.has(one) || holds(Place.COLUMN_NAME, one));
    return new DeclaredColumn(
        column.field().named(kept ? name : Latin1.columnName(name)),
        Latin1.comment(column.comment(), one -> holds(Place.COLUMN_COMMENT, one)));
  }

  /** Issues the statements of a probe, and throws if Hive refuses one. The probe's view stays. */
  public void tryProbe() {
    String view = catalog.namespace().qualified("probe_trial");
    catalog.sessions().execute(statement(view, Place.COLUMN_NAME, ""));
    storedSample(view, Place.COLUMN_NAME);
  }

  private boolean holds(Place place, int character) {
    return rangeOf(character)
        .map(range -> ("probe_" + place + "_" + range).toLowerCase(Locale.ROOT))
        .map(name -> answers.computeIfAbsent(name, unused -> probe(name, place, character)))
        .orElse(false);
  }

  /** Other control characters have no range, and are always escaped. */
  private static Optional<Range> rangeOf(int character) {
    if (character == '\n' || character == '\r') {
      return Optional.of(Range.LINE_BREAKS);
    }
    if (Character.isISOControl(character) || Character.getType(character) == Character.SURROGATE) {
      return Optional.empty();
    }
    return Optional.of(Character.isBmpCodePoint(character) ? Range.UNICODE : Range.EMOJI);
  }

  private boolean probe(String name, Place place, int character) {
    String view = catalog.namespace().qualified(name);
    try {
      if (catalog.properties(view).isEmpty()) {
        Optional<String> refusal =
            catalog.sessions().attempt(statement(view, place, Character.toString(character)));
        if (refusal.isPresent()) {
          LOG.debug("The metastore refused a probe: {}", refusal.get());
          catalog.sessions().execute(statement(view, place, "?"));
        }
      }
      // Oracle's question mark is upside down.
      return storedSample(view, place).chars().noneMatch(one -> one == '?' || one == '¿');
    } catch (HiveErrors.Refused e) {
      // That was not for the character. If the view that needs it is refused too, it says why.
      LOG.debug("Hive refuses even a probe in ASCII", e);
      return true;
    }
  }

  private String statement(String view, Place place, String sample) {
    StoredField field =
        new StoredField(
            0,
            false,
            "sample" + (place == Place.COLUMN_NAME ? sample : ""),
            ColumnType.of(ColumnType.Kind.INT));
    TableDeclaration declaration =
        new TableDeclaration(
            view,
            "Shows Combline which characters the metastore holds"
                + (place == Place.TABLE_COMMENT ? ": " + sample : ""),
            List.of(new DeclaredColumn(field, place == Place.COLUMN_COMMENT ? sample : "")));
    return Templates.render(
        "probe", Map.of("declaration", declaration, "marks", catalog.namespace().marks()));
  }

  private String storedSample(String view, Place place) {
    return switch (place) {
      // A query's names come from the view's text, which the metastore keeps apart from its
      // columns.
      case COLUMN_NAME -> catalog.columns(view).toString() + catalog.sessions().labels(view);
      case COLUMN_COMMENT -> catalog.sessions().show("DESCRIBE " + view).toString();
      case TABLE_COMMENT -> catalog.properties(view).map(all -> all.get("comment")).orElse("");
    };
  }
}
