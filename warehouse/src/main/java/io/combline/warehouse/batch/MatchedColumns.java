package io.combline.warehouse.batch;

import io.combline.core.model.PublishedName;
import io.combline.core.model.TableSchema;
import io.combline.warehouse.model.TargetColumn;
import java.util.List;

/**
 * A target table's columns, which a batch has found to be right for a source table. While nothing
 * changes, the next batch has the very same objects, so {@code equals} tells without looking at a
 * column.
 *
 * @param inSourceOrder is false if the columns are right but for their order
 */
record MatchedColumns(
    String dialect,
    TableSchema source,
    PublishedName names,
    List<TargetColumn> columns,
    boolean inSourceOrder) {}
