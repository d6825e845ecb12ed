package io.combline.core.util;

import java.util.regex.Pattern;

/** Takes passwords out of JDBC URLs. */
public final class Secrets {
  public static final String MASK = "***";

  /** After a host and port, an at sign belongs to an option, such as a Kerberos principal. */
  private static final Pattern USER_INFO = Pattern.compile("(//[^/:@;?\\[]*:)(?!\\d+[/;?,])[^@]*@");

  private Secrets() {}

  /** Returns a driver's or server's message, which may quote the URL, without the URL's secrets. */
  public static String hideIn(String message, String url, char separator) {
    return hideInUrl(message.replace(url, hideInUrl(url, separator)), separator);
  }

  /** Masks {@code user:password@} and every secret option, each up to the URL's separator. */
  public static String hideInUrl(String url, char separator) {
    String option =
        "(?i)((?:password|pwd|secret|token|jwt|authorization)\\d*=)[^" + separator + "]*";
    return USER_INFO.matcher(url.replaceAll(option, "$1" + MASK)).replaceAll("$1" + MASK + "@");
  }
}
