package io.combline.core.model;

/**
 * Which server a source's URL leads to. It is stored, so it holds no secret.
 *
 * @param address as the URL has it, such as {@code db1:3306}
 * @param id what the server calls itself, at whatever address, such as {@code server_uuid 3e11…}
 */
public record ServerIdentity(String address, String id) {
  @Override
  public String toString() {
    return address + " (" + id + ")";
  }
}
