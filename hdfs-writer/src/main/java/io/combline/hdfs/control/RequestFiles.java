package io.combline.hdfs.control;

import io.combline.core.ComblineException;
import io.combline.core.model.RequestEnvelope;
import io.combline.core.model.Response;
import io.combline.core.spi.Mailbox;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Members;
import io.combline.hdfs.format.RequestParser;
import io.combline.hdfs.io.SourceFolder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Keeps other commands' requests to a source's owner, and its responses, in {@code requests/}. */
public final class RequestFiles implements Mailbox {
  private static final String FOLDER = "requests";
  private static final String REQUEST = ".json";
  private static final String ANSWER = ".answer";

  private final SourceFolder folder;

  public RequestFiles(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public String post(RequestEnvelope request) {
    String id = folder.uniqueName();
    folder.putIfAbsent(path(id, REQUEST), Document.write(RequestParser.write(request)));
    return id;
  }

  @Override
  public List<String> waiting() {
    return folder.names(FOLDER).stream()
        .filter(name -> name.endsWith(REQUEST))
        .map(name -> name.substring(0, name.length() - REQUEST.length()))
        .toList();
  }

  @Override
  public Optional<RequestEnvelope> request(String id) {
    return read(path(id, REQUEST), RequestParser::request);
  }

  @Override
  public void respond(String id, Response response) {
    folder.putIfAbsent(path(id, ANSWER), Document.write(RequestParser.write(response)));
    folder.delete(path(id, REQUEST));
  }

  @Override
  public Optional<Response> responseTo(String id) {
    return read(path(id, ANSWER), RequestParser::response);
  }

  private <T> Optional<T> read(String name, Function<Members, T> parser) {
    String path = folder.address(name);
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

  @Override
  public void withdraw(String id) {
    folder.delete(path(id, REQUEST));
    folder.delete(path(id, ANSWER));
  }

  @Override
  public void expire(Duration age) {
    long horizon = folder.clock().millis() - age.toMillis();
    folder.list(FOLDER).stream()
        .filter(file -> file.modifiedAtMillis() < horizon)
        .map(file -> file.name())
        .filter(name -> !name.endsWith(REQUEST))
        .forEach(name -> folder.delete(FOLDER + "/" + name));
  }

  private static String path(String id, String ending) {
    return FOLDER + "/" + id + ending;
  }
}
