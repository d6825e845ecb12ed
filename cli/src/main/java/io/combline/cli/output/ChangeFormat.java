package io.combline.cli.output;

import io.combline.changes.output.OutputColumns;

/** The ways to print a table's changes. */
public enum ChangeFormat {
  JSONL,
  CSV,
  AVRO;

  /**
   * @param throughSeqno the seqno through which the output will be complete
   */
  public ChangeWriter open(OutputColumns columns, long throughSeqno, Console console) {
    return switch (this) {
      case JSONL -> TextChangeWriter.jsonl(columns, console.out());
      case CSV -> TextChangeWriter.csv(columns, console.out());
      case AVRO -> new AvroChangeWriter(columns, throughSeqno, console.bytes());
    };
  }
}
