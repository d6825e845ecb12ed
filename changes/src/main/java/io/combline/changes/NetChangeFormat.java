package io.combline.changes;

import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import io.combline.core.spi.ValueCodec;
import io.combline.core.util.Spill;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes one table's changes to a temporary file, and reads them back. */
final class NetChangeFormat implements Spill.Format<NetChange> {
  private final int width;
  private final int[] keyPlaces;

  NetChangeFormat(TableSchema table) {
    this.width = table.columns().size();
    this.keyPlaces = ChangeMap.keyPlaces(table);
  }

  @Override
  public void write(NetChange change, DataOutputStream out) throws IOException {
    TypedRow row = change.row();
    out.writeByte(row.operation().letter());
    out.writeLong(row.seqno());
    out.writeLong(change.oldRows());
    for (boolean set : row.set()) {
      out.writeBoolean(set);
    }
    ValueCodec.write(row.values(), out);
  }

  @Override
  public NetChange read(DataInputStream in) throws IOException {
    Operation operation = Operation.ofLetter((char) in.readByte());
    long seqno = in.readLong();
    long oldRows = in.readLong();
    boolean[] set = new boolean[operation == Operation.UPDATE ? width : 0];
    for (int i = 0; i < set.length; i++) {
      set[i] = in.readBoolean();
    }
    @Nullable Object[] values = ValueCodec.read(width, in);
    return new NetChange(
        RowKey.ofRow(values, keyPlaces), new TypedRow(operation, seqno, set, values), oldRows);
  }

  @Override
  public int keyHash(NetChange change) {
    // The Parquet writer's dictionary hashes a number as Spill does, and is slow if all the
    // values in a group begin with the same bits.
    return Integer.reverse(change.key().hashCode());
  }
}
