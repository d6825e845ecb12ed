package io.combline.core.model;

import org.jspecify.annotations.Nullable;

/**
 * A fault that some process has noticed, and that the source's owner has to act on.
 *
 * @param folder the part or segment that is damaged; null if the source's log lacks changes
 * @param cause a phrase for the user
 */
public record FaultReport(@Nullable Folder folder, String cause) {}
