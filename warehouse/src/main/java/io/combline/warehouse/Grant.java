package io.combline.warehouse;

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
}
