package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/**
 * A staged line or a row of the base. Its arrays are shared, so nobody may change them.
 *
 * @param seqno the transaction that wrote the line, or zero for a row of the base
 * @param set which columns an update sets. It is empty for the other operations
 * @param values one for each column, of the class that {@link TypedValues} lists, or null for NULL
 */
@SuppressWarnings("ArrayRecordComponent")
public record TypedRow(Operation operation, long seqno, boolean[] set, @Nullable Object[] values) {
  private static final boolean[] NO_COLUMNS = {};

  /** What a line does to its table. */
  public enum Operation {
    /** Adds a whole row, which replaces any row with its key. */
    INSERT,
    /** Removes the row with its key. In a table without a key, it removes one equal row. */
    DELETE,
    /** Sets some columns of the row with its key, if there is one. The line is a partial row. */
    UPDATE;

    /** Returns the letter with which a staged line begins. */
    public char letter() {
      return name().charAt(0);
    }

    public static Operation ofLetter(char letter) {
      return switch (letter) {
        case 'I' -> INSERT;
        case 'D' -> DELETE;
        case 'U' -> UPDATE;
        default -> throw new IllegalArgumentException("No operation has the letter " + letter);
      };
    }
  }

  /** Returns an insert or a delete. */
  public static TypedRow whole(Operation operation, long seqno, @Nullable Object[] values) {
    return new TypedRow(operation, seqno, NO_COLUMNS, values);
  }

  public static TypedRow ofBase(@Nullable Object[] values) {
    return whole(Operation.INSERT, 0, values);
  }

  public boolean isOfBase() {
    return seqno == 0;
  }

  public boolean isPartial() {
    return operation == Operation.UPDATE;
  }

  /** Returns a new row with only the columns at some positions. */
  public TypedRow select(int[] places) {
    @Nullable Object[] selected = new Object[places.length];
    boolean[] selectedSet = isPartial() ? new boolean[places.length] : set;
    for (int i = 0; i < places.length; i++) {
      selected[i] = values[places[i]];
      if (isPartial()) {
        selectedSet[i] = set[places[i]];
      }
    }
    return new TypedRow(operation, seqno, selectedSet, selected);
  }
}
