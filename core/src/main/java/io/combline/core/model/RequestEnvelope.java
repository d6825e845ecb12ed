package io.combline.core.model;

/**
 * A request from another process.
 *
 * @param selection identifies the tables, rules and targets in the config of its sender
 */
public record RequestEnvelope(Request request, String selection) {}
