package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Loads a page in Chromium. */
public final class Browser {
  private Browser() {}

  /** Returns the page once its script has run. The browser keeps its profile in the folder. */
  public static String render(String url, Path folder) throws Exception {
    Optional<Path> chromium =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(entry -> Path.of(entry, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(chromium.isPresent() || System.getenv("CI") != null, "chromium is not on the PATH");
    List<String> command = new ArrayList<>(List.of(chromium.orElseThrow().toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    command.addAll(
        List.of(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--user-data-dir=" + folder.resolve("browser"),
            "--virtual-time-budget=2000",
            "--dump-dom",
            url));
    Process browser =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    String page = browser.inputReader().lines().collect(Collectors.joining("\n"));
    assertThat(browser.waitFor()).isZero();
    return page;
  }
}
