package io.combline.cli.config;

import com.fasterxml.jackson.databind.node.TextNode;
import io.combline.core.ComblineException;
import io.combline.core.util.Secrets;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Renders the commented config that {@code init} writes. No secret in the URL gets into it. */
public final class ConfigTemplate {
  public static final String PASSWORD_VARIABLE = "MAIN_PASSWORD";

  private static final Pattern USER_OPTION = Pattern.compile("(?i)[?&]user=([^&]*)");
  private static final Pattern MASKED_OPTION =
      Pattern.compile("(\\w+)=" + Pattern.quote(Secrets.MASK));

  private ConfigTemplate() {}

  public static String render(String typedUrl, Optional<String> typedUser) {
    TypedUrl typed = TypedUrl.parse(typedUrl);
    String url = typed.jdbc();
    if (!url.matches("jdbc:((mysql|mariadb)(:[a-z-]+)?|postgresql)://[^/@\\s][^@?]*(\\?.*)?")) {
      throw ComblineException.user(
          "Cannot write a config: that is not the URL of a MySQL, MariaDB or PostgreSQL server.\n"
              + "Write it like jdbc:mysql://db1:3306/shop or jdbc:postgresql://db1:5432/shop");
    }
    boolean postgres = url.startsWith("jdbc:postgresql:");
    String user =
        typedUser.or(typed::user).or(() -> firstGroup(USER_OPTION, url)).orElse("combline");
    String withoutLogin =
        url.replaceAll("(?i)(?<=[?&])(user|password)=[^&]*&?", "").replaceFirst("[?&]$", "");
    return """
    # ${NAME} is read from the environment, and ${file:/path} from that file.
    sources:
      main:                            # its views go into the Hive databases main_<schema>
        url: %s
        user: %s
        password: ${%s}
        # tables: ["%4$s.*"]           # default: %5$s
        # exclude: ["%4$s.tmp_*"]
        # columns: {%4$s.customers: {exclude: [notes]}}    # never stored; also only, and hash

    # Your cluster. Without these two, a sandbox in .combline/ beside this file is used instead.
    # storage: hdfs://namenode:8020/combline
    # hive: {url: "jdbc:hive2://hs2:10000"}

    # Warehouses to feed as well; with `hive: none`, instead. Also greenplum, vertica, singlestore and mariadb,
    # and with `type` in place of `url`: iceberg, kudu and script.
    # targets:
    #   dwh: {url: "jdbc:postgresql://dwh:5432/dwh", dialect: postgresql, user: etl, password: "${DWH_PASSWORD}"}

    # The defaults:
    # history: false                          # true keeps every change, for `combline as-of`
    # block: {interval: 10s, rows: 10000}     # changes are committed when either is reached
    # copy: {connections: 4}                  # to each source; rows_per_second caps the rate
    # recopy: {max_size: 10GiB}               # a larger table is copied again only on request
    # merge: {interval: 1h, concurrency: 2, grace: 1h, scheduler: timer}

    # To merge on Oozie: set merge.scheduler to oozie, add `oozie: {url: "http://oozie:11000/oozie"}`,
    # and run `combline schedule`.
    """
        .formatted(
            quotedWithoutSecrets(withoutLogin),
            quoted(user),
            PASSWORD_VARIABLE,
            postgres ? "public" : "shop",
            postgres
                ? "every schema but the system's"
                : "the URL's database, else all but the system's");
  }

  /** Quotes a value for the config. It writes a JSON string, which is also valid YAML. */
  public static String quoted(String text) {
    return new TextNode(text.replace("${", "$${")).toString();
  }

  /** Each secret option, such as {@code sslpassword}, gets a variable in place of its value. */
  private static String quotedWithoutSecrets(String url) {
    return MASKED_OPTION
        .matcher(quoted(Secrets.hideInUrl(url, '&')))
        .replaceAll(option -> "$1=\\${MAIN_" + option.group(1).toUpperCase(Locale.ROOT) + "}");
  }

  private static Optional<String> firstGroup(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
  }
}
