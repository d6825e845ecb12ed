package io.combline.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The figures of some benchmarks. */
record Report(List<Race> races, Map<String, String> facts) {
  private static final ObjectMapper JSON = new ObjectMapper();

  Report() {
    this(new ArrayList<>(), new LinkedHashMap<>());
  }

  /** Adds one run of a race. */
  void time(String work, double ours, String peer, double theirs) {
    System.err.printf("%s: %.1f s; %s: %.1f s%n", work, ours, peer, theirs);
    Race race =
        races.stream()
            .filter(known -> known.work().equals(work) && known.peer().equals(peer))
            .findFirst()
            .orElseGet(() -> new Race(work, peer, new ArrayList<>(), new ArrayList<>()));
    if (race.ours().isEmpty()) {
      races.add(race);
    }
    race.ours().add(ours);
    race.theirs().add(theirs);
  }

  void fact(String what, String figure) {
    System.err.println(what + ": " + figure);
    facts.put(what, figure);
  }

  String markdown() {
    StringBuilder text =
        new StringBuilder(
            "| Work | Combline | Beside | Its time | Times as fast |\n|---|---|---|---|---|\n");
    races.forEach(race -> text.append(race.row()).append('\n'));
    text.append("\n| What | Figure |\n|---|---|\n");
    facts.forEach((what, figure) -> text.append("| %s | %s |\n".formatted(what, figure)));
    return text.toString();
  }

  void save(Path file) throws IOException {
    JSON.writeValue(file.toFile(), this);
  }

  static Report load(List<Path> files) throws IOException {
    Report all = new Report();
    for (Path file : files) {
      Report one = JSON.readValue(file.toFile(), Report.class);
      all.races().addAll(one.races());
      all.facts().putAll(one.facts());
    }
    return all;
  }
}
