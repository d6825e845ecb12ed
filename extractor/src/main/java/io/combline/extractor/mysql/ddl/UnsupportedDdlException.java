package io.combline.extractor.mysql.ddl;

/**
 * Says that a statement's effect on a table's rows is not known. The message is the reason that the
 * user is given for copying the table again.
 */
final class UnsupportedDdlException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnsupportedDdlException(String reason) {
    super(reason, null, false, false);
  }

  static UnsupportedDdlException notUnderstood() {
    return new UnsupportedDdlException(
        "it was defined or changed by DDL whose effect is not known");
  }

  static void require(boolean understood) {
    if (!understood) {
      throw notUnderstood();
    }
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
