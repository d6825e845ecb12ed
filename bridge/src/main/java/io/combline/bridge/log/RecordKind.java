package io.combline.bridge.log;

import io.combline.core.ComblineException;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** The kinds of record that a connector gives. */
enum RecordKind {
  BEGIN,
  END,
  CHANGE,
  DDL,
  HEARTBEAT;

  static RecordKind of(SourceRecord record) {
    if (record.value() instanceof Struct value) {
      Schema schema = value.schema();
      if (schema.field("op") != null) {
        return CHANGE;
      }
      if (schema.field("ddl") != null) {
        return DDL;
      }
      if (schema.field("status") != null
          && Set.of("BEGIN", "END").contains(value.getString("status"))) {
        return valueOf(value.getString("status"));
      }
      if ("io.debezium.connector.common.Heartbeat".equals(schema.name())) {
        return HEARTBEAT;
      }
    }
    throw unknown("a record of the topic " + record.topic());
  }

  static ComblineException unknown(String what) {
    return ComblineException.check(
        "The connector gave %s, which the bridge does not know. Nothing was skipped.\nInstall the add-on that was built with this version of Combline."
            .formatted(what));
  }
}
