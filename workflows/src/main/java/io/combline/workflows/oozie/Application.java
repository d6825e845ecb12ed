package io.combline.workflows.oozie;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.xml.XmlEscapers;
import io.combline.core.ComblineException;
import io.combline.core.model.Password;
import io.combline.core.util.Secrets;
import io.combline.hdfs.control.MergeScripts.Stage;
import io.combline.hdfs.control.OozieFolder;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.sql.Templates;
import io.combline.workflows.settings.MergeSettings;
import io.combline.workflows.settings.OozieSettings;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.oozie.client.OozieClient;

/** Renders one source's Oozie coordinator and workflows as files. They never hold a password. */
public final class Application {
  static final List<String> WORKFLOWS = List.of("workflow.xml", "lane.xml", "row.xml", "merge.xml");

  /** The name of the hive2 action in merge.xml. */
  static final String MERGE_ACTION = "merge";

  static final String COORDINATOR = "coordinator.xml";

  /** A coordinator needs an end, and this one stands for none. */
  static final Instant NO_END = Instant.parse("2200-01-01T00:00:00Z");

  private static final String TEMPLATES = "io/combline/workflows/oozie/";
  private static final List<String> HEX_DIGITS = List.of("0123456789abcdef".split(""));

  /**
   * These characters are refused, since Oozie reads a path as a URI, as a glob and as part of an
   * expression.
   */
  private static final Pattern NOT_IN_PATH = Pattern.compile("[^\\p{L}\\p{N}/:@._=+~-]");

  /**
   * These characters are refused, since Oozie and then Hadoop would evaluate them, and no escape
   * works for both.
   */
  private static final Pattern NOT_IN_TEXT = Pattern.compile("[$#]\\{|\\\\|\\p{Cntrl}");

  private static final Pattern PRINCIPAL = Pattern.compile(";principal=([^;?#]*)");

  private final String source;
  private final String location;
  private final HiveSettings hive;
  private final MergeSettings merges;
  private final String edition;
  private final Map<String, String> files;

  /**
   * Renders the files, and needs no server for it.
   *
   * @param location the source's folder, with its file system
   */
  public Application(String source, String location, HiveSettings hive, MergeSettings merges) {
    this.source = source;
    this.location = path("storage", location);
    this.hive = hive;
    this.merges = merges;
    this.edition = digest(render("").toString());
    this.files = render(folder(edition));
  }

  /**
   * Returns the coordinator's name. It stays the same as long as the source has the same storage,
   * so that its jobs can be found by it.
   */
  static String name(String source, String location) {
    return "combline-" + source + "-" + digest(location);
  }

  /** Returns a digest of the files, which names their folder. */
  String edition() {
    return edition;
  }

  /**
   * Returns the folder to which the files must be uploaded, since they refer to each other by full
   * path.
   */
  public String folder() {
    return folder(edition);
  }

  private String folder(String name) {
    return location + "/" + OozieFolder.NAME + "/" + name;
  }

  /** Returns the text of each file, by its name. */
  public Map<String, String> files() {
    return files;
  }

  /**
   * Returns the job properties to submit. The first run starts at once, unless a cron expression
   * says when.
   */
  public Map<String, String> job(Instant now) {
    return job(folder() + "/" + COORDINATOR, now);
  }

  static Map<String, String> job(String coordinatorPath, Instant start) {
    return Map.of(OozieClient.COORDINATOR_APP_PATH, coordinatorPath, "start", time(start));
  }

  /** Writes a time as Oozie takes it, which is without seconds. */
  static String time(Instant time) {
    return time.truncatedTo(ChronoUnit.MINUTES).toString().replace(":00Z", "Z");
  }

  /** Returns the reasons why these files would merge nothing, each with its fix. */
  public List<String> problems() {
    List<String> problems = new ArrayList<>();
    OozieSettings oozie = merges.oozie();
    if (merges.scheduler() != MergeSettings.Scheduler.OOZIE) {
      problems.add(
          "merge.scheduler is timer, so Oozie would be offered no merges.\n"
              + "Add `scheduler: oozie` under `merge` in the config.");
    }
    if (location.startsWith("file:")) {
      problems.add(
          "storage is on local disk, which Oozie cannot reach.\n"
              + "Move it to HDFS, or keep `merge.scheduler: timer`.");
    }
    String url = oozie.hiveUrl().orElse(hive.url());
    if (!withPasswordHidden(url).equals(url)) {
      problems.add(
          "the Hive URL holds a password, which anyone could read in Oozie's jobs.\n"
              + "Set oozie.hive_url to a URL without one, and oozie.password_file if Hive needs it.");
    } else if (!Objects.requireNonNullElse(hive.password(), Password.NONE).value().isEmpty()
        && oozie.passwordFile().isEmpty()) {
      problems.add(
          "hive.password is set, and anyone could read it in Oozie's jobs.\n"
              + "Put it in an HDFS file that only you can read, and name that in oozie.password_file.");
    }
    return problems;
  }

  private Map<String, String> render(String app) {
    OozieSettings oozie = merges.oozie();
    Map<String, Object> values = new HashMap<>();
    values.put("name", name(source, location));
    values.put("app", app);
    for (Stage stage : Stage.values()) {
      values.put(stage.name().toLowerCase(Locale.ROOT), location + "/" + stage.path());
    }
    values.put("end", time(NO_END));
    values.put("digits", HEX_DIGITS);
    values.put("lanes", merges.concurrency());
    values.put("frequency", oozie.frequency().text());
    values.put("timeoutSeconds", Math.max(1, oozie.timeout().toSeconds()));
    values.put("nameNode", location.replaceFirst("^(\\w+:(//[^/]*)?).*", "$1"));
    // With a principal in its URL, Beeline would ask for a ticket instead of using Oozie's token.
    Matcher principal = PRINCIPAL.matcher(text("the Hive URL", hiveUrl()));
    values.put("hivePrincipal", principal.find() ? principal.group(1) : "");
    values.put("hiveUrl", principal.replaceFirst(""));
    values.put("queue", text("merge.queue", merges.queue().orElse("")));
    values.put(
        "resourceManager", text("oozie.resource_manager", oozie.resourceManager().orElse("")));
    values.put("passwordFile", path("oozie.password_file", oozie.passwordFile().orElse("")));
    Map<String, String> rendered = new LinkedHashMap<>();
    for (String file : Iterables.concat(List.of(COORDINATOR), WORKFLOWS)) {
      rendered.put(
          file,
          Templates.renderResource(
              TEMPLATES + file + ".vm", List.of(TEMPLATES + "macros.vm"), values));
    }
    return rendered;
  }

  /** Oozie logs in to Hive as whoever submitted the job, unless the URL names a user. */
  private String hiveUrl() {
    String url = withPasswordHidden(merges.oozie().hiveUrl().orElse(hive.url()));
    String user = hive.user();
    if (user == null || url.contains(";user=")) {
      return url;
    }
    if (!user.matches("[\\p{L}\\p{N}@._-]+")) {
      throw ComblineException.user(
          "Cannot schedule: hive.user '%s' cannot be part of a URL.\nSet oozie.hive_url, with its own ;user=NAME."
              .formatted(user));
    }
    String head = url.split("[?#]", 2)[0];
    String slash = head.matches("jdbc:hive2://[^/;]*") ? "/" : "";
    return head + slash + ";user=" + user + url.substring(head.length());
  }

  private static String withPasswordHidden(String url) {
    return Secrets.hideInUrl(url, ';');
  }

  private static String path(String what, String path) {
    return refuse(NOT_IN_PATH, what, path);
  }

  private static String text(String what, String text) {
    return XmlEscapers.xmlContentEscaper().escape(refuse(NOT_IN_TEXT, what, text));
  }

  private static String refuse(Pattern forbidden, String what, String text) {
    Matcher found = forbidden.matcher(text);
    if (found.find()) {
      throw ComblineException.user(
          "Cannot schedule: %s has '%s', which has a special meaning to Oozie.\nRemove it from %s"
              .formatted(what, found.group(), text));
    }
    return text;
  }

  private static String digest(String text) {
    return Hashing.sha256().hashString(text, StandardCharsets.UTF_8).toString().substring(0, 10);
  }
}
