package io.combline.cli.config;

import io.combline.core.model.Password;

/** The {@code url}, {@code user} and {@code password} of a source or a target. */
record Login(String url, String user, Password password) {
  /** Reads the three keys. A login in the URL stands in for those that are absent. */
  static Login read(Section section, String exampleUrl, String exampleUser) {
    TypedUrl url = TypedUrl.parse(section.required("url", exampleUrl));
    return new Login(
        url.jdbc(),
        url.user()
            .filter(unused -> !section.has("user"))
            .orElseGet(() -> section.required("user", exampleUser)),
        section
            .password("password")
            .or(() -> url.password().map(Password::of))
            .orElse(Password.NONE));
  }

  /** Leaves out the URL, whose options may hold a password. */
  @Override
  public String toString() {
    return user;
  }
}
