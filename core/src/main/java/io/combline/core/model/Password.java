package io.combline.core.model;

import io.combline.core.util.Secrets;

/** A password that may change while Combline runs, so each new connection asks for its value. */
public interface Password {
  Password NONE = of("");

  static Password of(String text) {
    return new Constant(text);
  }

  String value();

  /** Returns a message with every value that this password has had masked. */
  String hideIn(String message);

  /** A password that never changes. */
  record Constant(String value) implements Password {
    @Override
    public String hideIn(String message) {
      return value.isEmpty() ? message : message.replace(value, Secrets.MASK);
    }

    @Override
    public String toString() {
      return Secrets.MASK;
    }
  }
}
