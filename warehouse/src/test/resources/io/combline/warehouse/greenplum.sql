-- create-table
CREATE TABLE the_table ( "id" BIGINT, "note" TEXT, "photo" BYTEA, "price" DOUBLE PRECISION, "price__raw" TEXT ) WITH (appendoptimized=true, orientation=column) DISTRIBUTED BY ("id")
-- create-stage
CREATE TEMPORARY TABLE the_stage ( op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(5), c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION, c4_raw TEXT ) DISTRIBUTED BY (c1);
-- load
COPY the_table ("id", "note", "photo", "price", "price__raw") FROM STDIN
-- conflicts
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::text, 'NULL'), 1000), NOW() FROM the_stage s LEFT JOIN the_table t ON t."id" = s.c1 WHERE (s.expected = 0) <> (t."id" IS NULL)
-- delete
DELETE FROM the_table USING the_stage combline_work_row WHERE combline_work_row.op <> 'U' AND the_table."id" = combline_work_row.c1
-- insert
INSERT INTO the_table ("id", "note", "photo", "price", "price__raw") SELECT c1, c2, c3, c4, c4_raw FROM the_stage WHERE op = 'I'
-- update
UPDATE the_table AS t SET "note" = CASE WHEN SUBSTR(s.mask, 2, 1) = '1' THEN s.c2 ELSE t."note" END, "photo" = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t."photo" END, "price" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t."price" END, "price__raw" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4_raw ELSE t."price__raw" END FROM the_stage s WHERE s.op = 'U' AND t."id" = s.c1
-- add-column
ALTER TABLE the_table ADD COLUMN "note" TEXT DEFAULT the_fill
-- rename-column
ALTER TABLE the_table RENAME COLUMN "the_from" TO "note"
-- drop-column
ALTER TABLE the_table DROP COLUMN "note"
-- swap
DROP TABLE the_schema.the_name; ALTER TABLE the_schema.the_second RENAME TO the_name;
-- read-table
SELECT t."id", t."note", t."photo", t."price", t."price__raw" FROM the_table t
-- create-ledger
CREATE TABLE IF NOT EXISTS the_schema.combline_conflicts ( source_name VARCHAR(40), table_name VARCHAR(128), seqno BIGINT, operation VARCHAR(6), row_key VARCHAR(4000), noticed_at TIMESTAMPTZ); CREATE TABLE IF NOT EXISTS the_schema.combline_tables ( source_name VARCHAR(40), table_name VARCHAR(128), state VARCHAR(10), reason TEXT, follows INT, last_commit BIGINT, layout TEXT, PRIMARY KEY (source_name, table_name)); CREATE TABLE IF NOT EXISTS the_schema.combline_position ( source_name VARCHAR(40), batch BIGINT, storage TEXT, storage_id VARCHAR(40), last_commit BIGINT, attempt VARCHAR(40), seqno BIGINT, conflicts BIGINT, PRIMARY KEY (source_name));
-- create-table
CREATE TABLE the_table ( "id" BIGINT, "note" TEXT, "photo" BYTEA, "price" DOUBLE PRECISION ) WITH (appendoptimized=true, orientation=column) DISTRIBUTED RANDOMLY
-- create-stage
CREATE TEMPORARY TABLE the_stage ( op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(4), c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION ) DISTRIBUTED RANDOMLY; CREATE TEMPORARY TABLE the_spared ( c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION ) DISTRIBUTED RANDOMLY;
-- study-stage
ANALYZE the_stage (op, expected)
-- conflicts
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::text, 'NULL') || ', ' || COALESCE(s.c2::text, 'NULL') || ', ' || COALESCE(s.c3::text, 'NULL') || ', ' || COALESCE(s.c4::text, 'NULL'), 1000), NOW() FROM the_stage s LEFT JOIN ( SELECT s.line, COUNT(*) AS copies FROM the_table t JOIN the_stage s ON ROW(t."id", t."note", t."photo", t."price")::text = ROW(s.c1, s.c2, s.c3, s.c4)::text WHERE s.op = 'D' GROUP BY s.line ) found ON found.line = s.line WHERE COALESCE(found.copies, 0) < s.expected
-- spare
INSERT INTO the_spared (c1, c2, c3, c4) SELECT c1, c2, c3, c4 FROM ( SELECT s.c1, s.c2, s.c3, s.c4, s.expected, ROW_NUMBER() OVER (PARTITION BY s.line ORDER BY s.line) AS place FROM the_table t JOIN the_stage s ON ROW(t."id", t."note", t."photo", t."price")::text = ROW(s.c1, s.c2, s.c3, s.c4)::text WHERE s.op = 'D' ) copies WHERE place > expected
-- delete
DELETE FROM the_table USING the_stage combline_work_row WHERE combline_work_row.op = 'D' AND ROW(the_table."id", the_table."note", the_table."photo", the_table."price")::text = ROW(combline_work_row.c1, combline_work_row.c2, combline_work_row.c3, combline_work_row.c4)::text
-- insert
INSERT INTO the_table ("id", "note", "photo", "price") SELECT c1, c2, c3, c4 FROM the_stage WHERE op = 'I' UNION ALL SELECT c1, c2, c3, c4 FROM the_spared
