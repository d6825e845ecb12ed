package io.combline.cli.output;

import io.combline.changes.RowChange;
import io.combline.changes.output.AvroRows;
import io.combline.changes.output.OutputColumns;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;

/** Writes changes as an Avro container file. */
final class AvroChangeWriter implements ChangeWriter {
  private static final String SEQNO_KEY = "combline.seqno";
  private static final Schema OP =
      Schema.createEnum(
          "op", null, null, Stream.of(RowChange.Kind.values()).map(String::valueOf).toList());

  private final AvroRows rows;
  private final GenericData.Record record;
  private final DataFileWriter<GenericData.Record> file;

  AvroChangeWriter(OutputColumns output, long throughSeqno, OutputStream out) {
    this.rows = new AvroRows(output.list(Set.of()));
    Schema schema =
        SchemaBuilder.record("change")
            .fields()
            .name("op")
            .type(OP)
            .noDefault()
            .requiredLong("seqno")
            .name("row")
            .type(rows.schema())
            .noDefault()
            .endRecord();
    this.record = new GenericData.Record(schema);
    this.file = new DataFileWriter<>(new GenericDatumWriter<>(schema));
    try {
      file.setCodec(CodecFactory.deflateCodec(Deflater.BEST_SPEED))
          .setMeta(SEQNO_KEY, throughSeqno)
          .create(schema, out);
    } catch (IOException e) {
      throw ResultFormat.closedOutput();
    }
  }

  @Override
  public void write(RowChange change) {
    record.put("op", new GenericData.EnumSymbol(OP, change.kind()));
    record.put("seqno", change.seqno());
    record.put("row", rows.recordOf(change.values()));
    try {
      file.append(record);
    } catch (IOException e) {
      throw ResultFormat.closedOutput();
    }
  }

  @Override
  public void finish() {
    try {
      file.flush();
    } catch (IOException e) {
      throw ResultFormat.closedOutput();
    }
  }
}
