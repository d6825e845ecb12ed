package io.combline.hdfs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.ComblineException;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Requests that other commands leave for a source's owner, and its answers, as documents. */
public final class Mailbox {
  private static final String FOLDER = "requests";
  private static final String REQUEST = ".json";
  private static final String ANSWER = ".answer";

  private final SourceFolder folder;

  public Mailbox(SourceFolder folder) {
    this.folder = folder;
  }

  /** Returns the request's id. */
  public String post(ObjectNode request) {
    String id = UUID.randomUUID().toString();
    folder.create(path(id, REQUEST), Document.write(request));
    return id;
  }

  /** The ids of the requests that wait for an answer. */
  public List<String> waiting() {
    return folder.names(FOLDER).stream()
        .filter(name -> name.endsWith(REQUEST))
        .map(name -> name.substring(0, name.length() - REQUEST.length()))
        .toList();
  }

  /** Empty if it was withdrawn. If it cannot be understood, the failure is no outside one. */
  public <T> Optional<T> request(String id, Function<Members, T> parser) {
    return read(path(id, REQUEST), parser);
  }

  public void answer(String id, ObjectNode answer) {
    folder.create(path(id, ANSWER), Document.write(answer));
    folder.delete(path(id, REQUEST));
  }

  public <T> Optional<T> answerTo(String id, Function<Members, T> parser) {
    return read(path(id, ANSWER), parser);
  }

  private <T> Optional<T> read(String name, Function<Members, T> parser) {
    String path = folder.location() + "/" + name;
    return folder
        .read(name)
        .map(
            bytes ->
                Document.read(bytes, path, parser)
                    .orElseThrow(
                        () ->
                            ComblineException.user(
                                "Cannot understand %s: it is damaged, or from another version of Combline.\nUse one version for all commands, and run this one again."
                                    .formatted(path))));
  }

  /** For the one who posted, whether or not it was answered. */
  public void withdraw(String id) {
    folder.delete(path(id, REQUEST));
    folder.delete(path(id, ANSWER));
  }

  /** Deletes the answers that nobody came back for. */
  public void expire(Duration age) {
    long horizon = System.currentTimeMillis() - age.toMillis();
    folder.list(FOLDER).stream()
        .filter(file -> file.getModificationTime() < horizon)
        .map(file -> file.getPath().getName())
        .filter(name -> !name.endsWith(REQUEST))
        .forEach(name -> folder.delete(FOLDER + "/" + name));
  }

  private static String path(String id, String ending) {
    return FOLDER + "/" + id + ending;
  }
}
