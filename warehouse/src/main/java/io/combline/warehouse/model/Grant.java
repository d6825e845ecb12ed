package io.combline.warehouse.model;

import java.util.List;

/**
 * One privilege of one role in PostgreSQL.
 *
 * @param column is empty if the privilege is on a whole table or schema
 * @param role is empty for PUBLIC
 */
public record Grant(String privilege, String column, String role, boolean grantable) {
  public Grant {
    // The privilege is the only part that goes into a statement unquoted.
    if (!privilege.matches("[A-Z]+")) {
      throw new IllegalArgumentException("Invalid privilege: " + privilege);
    }
  }

  public boolean allowsReading() {
    return privilege.equals("SELECT");
  }

  /**
   * Whether one of the others allows all that this grant does. The grant option is not compared.
   */
  public boolean isCoveredBy(List<Grant> others) {
    return others.stream().anyMatch(other -> other.covers(this));
  }

  private boolean covers(Grant other) {
    return privilege.equals(other.privilege)
        && (column.isEmpty() || column.equals(other.column))
        && (role.isEmpty() || role.equals(other.role));
  }
}
