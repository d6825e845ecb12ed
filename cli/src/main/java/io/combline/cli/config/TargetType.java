package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.model.TargetSettings;
import java.nio.file.Path;
import java.util.List;

/** Reads the keys that only one {@code type} of target has. */
interface TargetType {
  /** Returns the value of {@code type} that selects it. */
  String name();

  List<String> keys();

  /**
   * Reads those keys, and throws if they are invalid. It opens no connection.
   *
   * @param file the config file, to which paths are relative
   */
  TargetDefinition read(Section target, TargetSettings settings, Path file);
}
