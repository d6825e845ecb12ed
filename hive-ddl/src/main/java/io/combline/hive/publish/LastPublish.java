package io.combline.hive.publish;

import io.combline.hive.views.DesiredCatalog;

/** What this process left in Hive with its last publish that succeeded. */
record LastPublish(Cut cut, DesiredCatalog desired, Refusals refusals) {}
