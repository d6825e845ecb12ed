package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;

/** An operator who types the commands of docs/backup.md for one source. */
final class BackupPage implements AutoCloseable {
  private static final Path PAGE = Path.of("../docs/backup.md");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

  private final Path config;
  private final String storage;
  private final String source;
  private Running service;

  /** The backups go beside the storage. */
  BackupPage(Path config, String storage, String source) {
    this.config = config;
    this.storage = storage;
    this.source = source;
  }

  /** Returns the commands under a heading. */
  static List<String> steps(String heading) throws Exception {
    Matcher block =
        Pattern.compile("(?s)# " + heading + "\n.*?```sh\n(.*?)```")
            .matcher(Files.readString(PAGE));
    assertThat(block.find()).as(heading).isTrue();
    return block.group(1).lines().toList();
  }

  void follow(List<String> steps) throws Exception {
    for (String step : steps) {
      type(step).expect(0);
    }
  }

  Outcome type(String step) throws Exception {
    List<String> words =
        WORD.matcher(step)
            .results()
            .map(word -> word.group(1) == null ? word.group() : word.group(1))
            .map(word -> word.replaceAll("\\bmain(?=\\b|__)", source))
            .map(word -> word.replaceFirst("^/combline", storage))
            .map(word -> word.replaceFirst("^/backup", storage + "-backup"))
            .toList();
    Outcome done = new Outcome(0, "", "");
    boolean local = storage.startsWith("file:");
    if (step.startsWith("hdfs dfs ")) {
      return new Outcome(local ? onDisk(words) : onHdfs(words), step, "");
    } else if (step.equals("sudo systemctl start combline")) {
      service = start(List.of("run"));
    } else if (step.equals("sudo systemctl stop combline")) {
      close();
    } else if (step.startsWith("combline ")) {
      boolean needsHive = step.startsWith("combline sql");
      return local && needsHive ? done : start(words.subList(1, words.size())).await();
    } else {
      assertThat(step).as("a step that installs the release").matches("sudo (tar|ln) .*");
    }
    return done;
  }

  private Running start(List<String> arguments) {
    List<String> all = new ArrayList<>(List.of("-c", config.toString()));
    all.addAll(arguments);
    return new Running(all, "", Map.of());
  }

  private static int onHdfs(List<String> words) throws Exception {
    return ToolRunner.run(
        new Configuration(), new FsShell(), words.stream().skip(2).toArray(String[]::new));
  }

  private static int onDisk(List<String> words) throws Exception {
    List<String> command =
        words.stream()
            .skip(2)
            .map(
                word ->
                    word.replaceFirst("^file:|^-(?=mkdir|chmod|cp|mv)", "").replace("-ptp", "-a"))
            .toList();
    return new ProcessBuilder(command).start().waitFor();
  }

  @Override
  public void close() {
    if (service != null) {
      service.close();
      service = null;
    }
  }
}
