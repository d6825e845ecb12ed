package io.combline.extractor.mysql.server;

import io.combline.core.ComblineException;
import io.combline.core.spi.IncompleteLogException;
import io.combline.core.spi.UnknownServerException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of trying a URL's hosts in turn.
 *
 * @param server the host to use. If none has passed, it is the one that the failure is about, so
 *     that the user can accept it. It is null if no host could be examined
 * @param failure is null if the host has passed
 */
record HostChoice(@Nullable SourceServer server, @Nullable ComblineException failure) {
  /**
   * Takes the first host that passes the test and gets changes. A deposed primary may still answer
   * and pass, but its log has ended. So it gives way even to a host that is refused, if that one
   * gets changes, and the source is then held.
   */
  static HostChoice among(
      List<SourceServer> hosts,
      Consumer<SourceServer> test,
      SourceServer.Work<Boolean> getsChanges) {
    List<HostChoice> refusedWithChanges = new ArrayList<>();
    List<HostChoice> passedIdle = new ArrayList<>();
    List<HostChoice> refusedIdle = new ArrayList<>();
    List<ComblineException> failures = new ArrayList<>();
    for (SourceServer host : hosts) {
      try (host) {
        boolean idle = !host.call("identify the server", getsChanges);
        HostChoice choice = tested(host, test);
        if (choice.failure() != null) {
          (idle ? refusedIdle : refusedWithChanges).add(choice);
        } else if (idle) {
          passedIdle.add(choice);
        } else {
          return choice;
        }
      } catch (ComblineException e) {
        failures.add(e);
      }
    }
    return Stream.of(refusedWithChanges, passedIdle, refusedIdle)
        .flatMap(List::stream)
        .findFirst()
        .orElseGet(() -> new HostChoice(null, combined(failures)));
  }

  private static HostChoice tested(SourceServer host, Consumer<SourceServer> test) {
    try {
      test.accept(host);
      return new HostChoice(host, null);
    } catch (UnknownServerException | IncompleteLogException e) {
      return new HostChoice(host, e);
    }
  }

  /** It is worth another try as long as some host may come back. */
  private static ComblineException combined(List<ComblineException> failures) {
    ComblineException first = failures.get(0);
    boolean mayPass =
        failures.stream().anyMatch(one -> one.fault() == ComblineException.Fault.OUTSIDE);
    return new ComblineException(
        mayPass ? ComblineException.Fault.OUTSIDE : first.fault(),
        failures.stream().map(ComblineException::summary).collect(Collectors.joining(" "))
            + first.getMessage().substring(first.summary().length()),
        first);
  }

  void requirePassed() {
    if (failure != null) {
      throw failure;
    }
  }
}
