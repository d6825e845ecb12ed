package io.combline.extractor.mysql.log;

/**
 * Says that the log's rows do not tell what a table now holds. The message is the reason that the
 * user is given for copying the table again.
 */
final class UnusableRowsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnusableRowsException(String reason) {
    super(reason, null, false, false);
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
