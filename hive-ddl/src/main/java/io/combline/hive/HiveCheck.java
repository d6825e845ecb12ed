package io.combline.hive;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.hive.session.HiveErrors;
import io.combline.hive.session.HiveScript;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.sql.Templates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tests whether a server can run the live views and the merges. It starts no job and writes
 * nothing.
 */
public final class HiveCheck {

  /** A setting that breaks something when it has that value. */
  private record Hazard(String setting, String value, String effect, String fix) {}

  private static final List<Hazard> HAZARDS =
      List.of(
          new Hazard(
              "hive.strict.checks.cartesian.product",
              "true",
              "live views cannot join the cut",
              "false"),
          new Hazard("hive.mapred.mode", "strict", "live views cannot join the cut", "nonstrict"),
          new Hazard(
              "hive.support.quoted.identifiers", "none", "names cannot be quoted", "column"));

  /** In Tez's local mode, tasks that run in parallel lose rows. */
  private static final String LOCAL_TASKS = "tez.am.inline.task.execution.max-tasks";

  /** Each step of a job has counters, and a job with too many fails. */
  private static final String COUNTERS = "tez.counters.max";

  private static final int ENOUGH_COUNTERS = 1000;

  private static final Finding FORCED_LOCKS =
      Finding.ok(
          "Hive has a lock manager, and Combline may not turn it off. So a DROP may have to wait for the queries that read its object");

  private HiveCheck() {}

  public static List<Finding> run(HiveSettings settings) {
    try (HiveSession session = HiveSession.open(settings)) {
      List<Finding> findings = new ArrayList<>();
      String version = session.serverVersion();
      findings.add(version(settings, version));
      for (Hazard hazard : HAZARDS) {
        if (session.setting(hazard.setting()).equalsIgnoreCase(hazard.value())) {
          findings.add(
              Finding.failed(
                  "%s is %s, so %s".formatted(hazard.setting(), hazard.value(), hazard.effect()),
                  "Set %s=%s in hive-site.xml".formatted(hazard.setting(), hazard.fix())));
        }
      }
      if (session.setting("tez.local.mode").equals("true")
          && !session.setting(LOCAL_TASKS).matches("1?")) {
        findings.add(
            Finding.failed(
                LOCAL_TASKS + " is above 1, so Tez's local mode loses rows",
                "Set " + LOCAL_TASKS + "=1 in tez-site.xml"));
      }
      counters(session).ifPresent(findings::add);
      findings.addAll(mergeSettings(session));
      if (session.server().hasForcedLocks()) {
        findings.add(FORCED_LOCKS);
      }
      return findings;
    }
  }

  private static Finding version(HiveSettings settings, String version) {
    String text = "Hive " + version + " answers at " + settings;
    return version.matches("([012]|3\\.0)\\..*")
        ? Finding.failed(text + ", and shifts times by its zone", "Use Hive 3.1 or later")
        : Finding.ok(text);
  }

  private static Optional<Finding> counters(HiveSession session) {
    String own = session.setting(COUNTERS);
    String limit = own.isEmpty() ? session.setting("mapreduce.job.counters.max") : own;
    if (!limit.matches("\\d{1,9}") || Integer.parseInt(limit) >= ENOUGH_COUNTERS) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.warning(
            "Hive's settings allow a job %s counters, too few for a query over several live views"
                .formatted(limit),
            "Set " + COUNTERS + "=10000 in hive-site.xml and tez-site.xml"));
  }

  /** Tries the merge's own SET statements, which last only as long as this session. */
  private static List<Finding> mergeSettings(HiveSession session) {
    List<Finding> findings = new ArrayList<>();
    String script = Templates.render("merge-settings", Map.of("server", session.server()));
    for (String statement : HiveScript.split(script)) {
      try {
        session.execute(statement);
      } catch (HiveErrors.ConnectionLost e) {
        throw e;
      } catch (ComblineException e) {
        String setting = statement.replaceAll("^SET |=.*", "");
        findings.add(
            Finding.failed(
                "Hive refuses " + statement + ", which Combline needs",
                "Add "
                    + setting
                    + " to hive.security.authorization.sqlstd.confwhitelist.append,"
                    + " and keep it out of hive.conf.restricted.list"));
      }
    }
    return findings;
  }
}
