package io.combline.extractor.mysql.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.cascade.Collation;
import io.combline.core.cascade.Reference;
import io.combline.core.model.Column;
import io.combline.core.model.RowFilter;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.SqlType;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Compares the values of a foreign key that joins a CHAR and a VARCHAR. A CHAR is read without
 * trailing spaces, but InnoDB stores it with them. That shows under a NO PAD collation, and in what
 * a cascade passes on.
 *
 * @param length the CHAR's, which InnoDB counts in bytes for UTF-8
 */
record CharPadding(Collation collation, boolean parentIsChar, int length, boolean countsBytes)
    implements Collation {

  private static final Pattern WEIGHTLESS = Pattern.compile("[\\p{M}\\p{C}]");

  /** The result is empty unless just one of the columns is a CHAR. */
  static Optional<CharPadding> between(Column child, Column parent, Collation collation) {
    boolean parentIsChar = isChar(parent);
    if (parentIsChar == isChar(child)) {
      return Optional.empty();
    }
    Column padded = parentIsChar ? parent : child;
    // A table that was created in the log may have left its character set to its database.
    ColumnTraits traits = ColumnTraits.of(padded);
    String charset =
        CharacterSets.of(traits.collation().isEmpty() ? traits.charset() : traits.collation());
    return Optional.of(
        new CharPadding(
            collation, parentIsChar, SqlType.of(padded).length(), CharacterSets.isUtf8(charset)));
  }

  private static boolean isChar(Column column) {
    return SqlType.of(column).name().equals("char");
  }

  Reference.Conversion conversion() {
    return new Reference.Conversion(
        value -> value, value -> parentIsChar ? padded((String) value) : stripped(value));
  }

  @Override
  public int hash(Object value) {
    return collation.hash(stripped(value));
  }

  /** InnoDB ignores trailing spaces if the value that it looks for is a CHAR's. */
  @Override
  public boolean same(Object stored, Object wanted) {
    if (parentIsChar) {
      return collation.same(stripped(stored), wanted);
    }
    String own = (String) stored;
    String bare = stripped(wanted);
    boolean found = collation.same(padded(own), wanted);
    // InnoDB sorts this index without the padding, but searches it with it. So a spelling with
    // other padding may end the search early, even in a deleted row that the server has yet to
    // purge.
    boolean inDoubt =
        mayBePadded(bare) ? found : !found && bare.equals(wanted) && collation.same(own, bare);
    if (inDoubt && !collation.equals(Collation.EXACT) && !collation.same("a", "a ")) {
      throw new RowFilter.UndecidedException();
    }
    return found;
  }

  /** Whether a text has a spelling that does not fill the CHAR, as it would without its accents. */
  private boolean mayBePadded(String text) {
    return WEIGHTLESS.matcher(text).replaceAll("").codePoints().count() < length;
  }

  private String padded(String text) {
    return text + " ".repeat(spaces(text));
  }

  private int spaces(String text) {
    int used = countsBytes ? text.getBytes(UTF_8).length : text.codePointCount(0, text.length());
    return Math.max(0, length - used);
  }

  private static String stripped(Object value) {
    return Constants.withoutPadding((String) value);
  }
}
