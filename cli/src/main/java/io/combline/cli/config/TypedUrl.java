package io.combline.cli.config;

import io.combline.core.jdbc.MySqlTls;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A database's URL as people type it, such as {@code postgres://etl:secret@db1/shop}, split into a
 * JDBC URL and a login.
 *
 * @param jdbc has no login before its host. A URL that is not understood is left as it is, for its
 *     driver to take or refuse
 */
record TypedUrl(String jdbc, Optional<String> user, Optional<String> password) {
  private static final Pattern SCHEME =
      Pattern.compile("(?i)(?:jdbc:)?(mysql:thin|mysql|mariadb|postgres(?:ql)?)://");
  private static final String HOST = "(?:\\[[^\\]@]+]|[\\w.-]+)(?::\\d+)?";
  private static final String ADDRESS =
      HOST + "(?:," + HOST + ")*(?:/[^?@]*)?(?:\\?(?:[\\w.-]+=.*)?)?";

  /** A password may hold any character, so it ends at the first at sign that an address follows. */
  private static final Pattern LOGIN =
      Pattern.compile("(?<user>[^:/?]*?)(?::(?<password>.*?))?@(?<address>" + ADDRESS + ")");

  static TypedUrl parse(String typed) {
    String url = typed.strip();
    Matcher scheme = SCHEME.matcher(url);
    if (!scheme.lookingAt()) {
      return new TypedUrl(url, Optional.empty(), Optional.empty());
    }
    String name = scheme.group(1).toLowerCase(Locale.ROOT);
    String start = "jdbc:" + (name.equals("postgres") ? "postgresql" : name) + "://";
    String rest = url.substring(scheme.end());
    Matcher login = LOGIN.matcher(rest);
    return rest.matches(ADDRESS) || !login.matches()
        ? new TypedUrl(start + rest, Optional.empty(), Optional.empty())
        : new TypedUrl(
            start + login.group("address"), decoded(login, "user"), decoded(login, "password"));
  }

  private static Optional<String> decoded(Matcher login, String group) {
    return Optional.ofNullable(login.group(group))
        .filter(text -> !text.isEmpty())
        .map(MySqlTls::decode);
  }

  /** Says nothing of the URL, whose options may hold a password too. */
  @Override
  public String toString() {
    return "TypedUrl";
  }
}
