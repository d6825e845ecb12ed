package io.combline.core.model;

import io.combline.core.ComblineException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An owner's response to a request.
 *
 * @param fault whose fault the failure is; null if the request succeeded
 * @param lines a report of what was done, or else the error
 */
public record Response(ComblineException.@Nullable Fault fault, List<String> lines) {
  public static Response failed(ComblineException failure) {
    return new Response(failure.fault(), List.of(failure.getMessage()));
  }

  public List<String> linesOrThrow() {
    if (fault != null) {
      throw new ComblineException(fault, String.join("\n", lines), null);
    }
    return lines;
  }
}
