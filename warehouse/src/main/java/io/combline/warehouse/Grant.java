package io.combline.warehouse;

import java.util.List;

/**
 * One privilege of one role in PostgreSQL. Templates know it as {@code $grant}.
 *
 * @param column empty for the whole table or schema
 * @param role empty for PUBLIC
 */
public record Grant(String privilege, String column, String role, boolean grantable) {
  public Grant {
    // The privilege is the only part that goes into a statement unquoted.
    if (!privilege.matches("[A-Z]+")) {
      throw new IllegalArgumentException("Invalid privilege: " + privilege);
    }
  }

  boolean reads() {
    return privilege.equals("SELECT");
  }

  /** Whether it allows all that another does, the grant option aside. */
  boolean covers(Grant other) {
    return privilege.equals(other.privilege)
        && (column.isEmpty() || column.equals(other.column))
        && (role.isEmpty() || role.equals(other.role));
  }

  boolean isCoveredBy(List<Grant> others) {
    return others.stream().anyMatch(other -> other.covers(this));
  }
}
