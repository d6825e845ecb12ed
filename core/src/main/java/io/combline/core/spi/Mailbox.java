package io.combline.core.spi;

import io.combline.core.model.RequestEnvelope;
import io.combline.core.model.Response;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Carries requests from other processes to a source's owner, and its responses back. */
public interface Mailbox {
  /** Returns the request's id. */
  String post(RequestEnvelope request);

  /** The ids of the requests that wait for a response. */
  List<String> waiting();

  /**
   * The result is empty if the request was withdrawn. A request that cannot be parsed fails as the
   * user's fault.
   */
  Optional<RequestEnvelope> request(String id);

  void respond(String id, Response response);

  Optional<Response> responseTo(String id);

  /** The sender calls this in the end, whether or not it has had a response. */
  void withdraw(String id);

  /** Deletes the responses that nobody came back for. */
  void expire(Duration age);
}
