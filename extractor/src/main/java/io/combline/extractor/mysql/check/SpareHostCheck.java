package io.combline.extractor.mysql.check;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.TableFilter;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.List;

/**
 * Tests a host of the URL that is not in use, so that its faults show before a failover does. They
 * are only warnings, since capture works without that host.
 */
public final class SpareHostCheck {
  private SpareHostCheck() {}

  public static List<Finding> run(SourceServer host, TableFilter filter) {
    try (host) {
      List<Finding> faults = host.call("check the settings", s -> faults(host, s, filter));
      return faults.isEmpty()
          ? List.of(Finding.ok("The host " + host.url() + " has the settings to take over"))
          : faults;
    } catch (ComblineException e) {
      return List.of(cannotTakeOver(host, e.summary(), "Start it, or correct the url."));
    }
  }

  private static List<Finding> faults(SourceServer host, SqlSession session, TableFilter filter)
      throws SQLException {
    List<Finding> failures =
        new PrerequisiteCheck(host, session, new TableSelection(host, filter))
            .run().stream()
                .filter(found -> found.level() == Finding.Level.FAILED)
                .map(found -> cannotTakeOver(host, found.text(), found.fix()))
                .toList();
    if (failures.isEmpty() && new LogStatus(session).gtids() == null) {
      return List.of(
          cannotTakeOver(
              host,
              "gtid_mode is not ON, so nothing could prove that it continues the log",
              MySqlFixes.of(session, host.url()).turnGtidsOn()));
    }
    return failures;
  }

  private static Finding cannotTakeOver(SourceServer host, String cause, String fix) {
    return Finding.warning("The host " + host.url() + " could not take over: " + cause, fix);
  }
}
