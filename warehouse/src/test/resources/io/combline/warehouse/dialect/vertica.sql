-- instant
TIMESTAMPTZ '2001-09-09 01:46:40.123+00'
-- list tables
SELECT schema_name, NULL FROM v_catalog.schemata WHERE schema_name LIKE ? UNION ALL SELECT schema_name, table_name FROM v_catalog.all_tables WHERE schema_name LIKE ?
-- create schema
CREATE SCHEMA IF NOT EXISTS "the_schema"
-- create bookkeeping tables
CREATE TABLE IF NOT EXISTS "the_schema".combline_conflicts (source_name VARCHAR(40), table_name VARCHAR(128), seqno BIGINT, operation VARCHAR(6), row_key VARCHAR(4000), noticed_at TIMESTAMPTZ)
CREATE TABLE IF NOT EXISTS "the_schema".combline_tables (source_name VARCHAR(40), table_name VARCHAR(128), state VARCHAR(10), reason LONG VARCHAR(1048576), follows INT, last_commit BIGINT, layout LONG VARCHAR(1048576), PRIMARY KEY (source_name, table_name))
CREATE TABLE IF NOT EXISTS "the_schema".combline_position (source_name VARCHAR(40), batch BIGINT, storage LONG VARCHAR(1048576), storage_id VARCHAR(40), last_commit BIGINT, attempt VARCHAR(40), seqno BIGINT, conflicts BIGINT, complete_through TIMESTAMPTZ, PRIMARY KEY (source_name))
-- create private table
CREATE TABLE the_table ("id" INT, "note" VARCHAR(12), "photo" LONG VARBINARY(65535), "price" DOUBLE PRECISION, "price__raw" VARCHAR(256), PRIMARY KEY ("id")) ORDER BY "id" SEGMENTED BY HASH("id") ALL NODES
-- create table like
CREATE TABLE the_table LIKE the_from INCLUDING PROJECTIONS
-- add column
ALTER TABLE the_table ADD COLUMN "note" VARCHAR(12) DEFAULT E'it''s \\'
-- add binary column
ALTER TABLE the_table ADD COLUMN "photo" LONG VARBINARY(65535) DEFAULT HEX_TO_BINARY('0xff')
-- add column without default
ALTER TABLE the_table ADD COLUMN "note" VARCHAR(12)
-- rename column
ALTER TABLE the_table RENAME COLUMN "the_from" TO "note"
-- drop column
ALTER TABLE the_table DROP COLUMN "note" CASCADE
-- rename table
ALTER TABLE the_table RENAME TO "the_name"
-- swap tables
ALTER TABLE "the_schema"."the_name", "the_schema"."the_second" RENAME TO "the_aside", "the_name"
DROP TABLE "the_schema"."the_aside"
-- drop table
DROP TABLE IF EXISTS the_table
-- delete all rows
DELETE FROM the_table
-- copy rows
INSERT INTO the_table ("id", "note", "photo", "price", "price__raw") SELECT "id", "note", "photo", "price", "price__raw" FROM the_from
-- insert converted
INSERT INTO the_table ("id", "note", "photo", "price", "price__raw") SELECT CAST("id" AS INT), CAST("note" AS VARCHAR(12)), CAST("photo" AS LONG VARBINARY(65535)), CAST("price" AS DOUBLE PRECISION), CAST("price__raw" AS VARCHAR(256)) FROM the_from
-- select all rows
SELECT t."id", t."note", t."photo", t."price", t."price__raw" FROM the_table t
-- read a date
t."day"::VARCHAR(1000)
-- has access policy
SELECT TRUE FROM v_catalog.access_policy WHERE LOWER(table_name) = LOWER(?)
-- create table with a plain key
CREATE TABLE the_table ("id" INT, "note" VARCHAR(12), "photo" LONG VARBINARY(65535), "price" DOUBLE PRECISION, "price__raw" VARCHAR(256), PRIMARY KEY ("id")) ORDER BY "id" SEGMENTED BY HASH("id") ALL NODES
-- load table with a plain key
COPY the_table ("id", "text c2" FILLER VARCHAR(13), "note" AS SUBSTR("text c2", 2), "photo" FORMAT 'hex', "price", "text c4_raw" FILLER VARCHAR(257), "price__raw" AS SUBSTR("text c4_raw", 2)) FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- create change table with a plain key
CREATE LOCAL TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(5), c1 INT, c2 VARCHAR(12), c3 LONG VARBINARY(65535), c4 DOUBLE PRECISION, c4_raw VARCHAR(256)) ON COMMIT PRESERVE ROWS
-- load changes with a plain key
COPY the_changes (op, mask, c1, "text c2" FILLER VARCHAR(13), c2 AS SUBSTR("text c2", 2), c3 FORMAT 'hex', c4, "text c4_raw" FILLER VARCHAR(257), c4_raw AS SUBSTR("text c4_raw", 2)) FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- record conflicts with a plain key
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::VARCHAR(1000), 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN the_table t ON t."id" = s.c1 WHERE (s.expected = 0) <> (t."id" IS NULL)
-- delete with a plain key
DELETE FROM the_table WHERE EXISTS (SELECT 1 FROM the_changes combline_work_row WHERE combline_work_row.op <> 'U' AND the_table."id" = combline_work_row.c1)
-- insert with a plain key
INSERT INTO the_table ("id", "note", "photo", "price", "price__raw") SELECT c1, c2, c3, c4, c4_raw FROM the_changes WHERE op = 'I'
-- update with a plain key
UPDATE the_table AS t SET "note" = CASE WHEN SUBSTR(s.mask, 2, 1) = '1' THEN s.c2 ELSE t."note" END, "photo" = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t."photo" END, "price" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t."price" END, "price__raw" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4_raw ELSE t."price__raw" END FROM the_changes s WHERE s.op = 'U' AND t."id" = s.c1
-- create table with a key with text
CREATE TABLE the_table ("id" INT, "note" VARCHAR(12), "photo" LONG VARBINARY(65535), "price" DOUBLE PRECISION, PRIMARY KEY ("note", "id")) ORDER BY "note", "id" SEGMENTED BY HASH("note", "id") ALL NODES
-- load table with a key with text
COPY the_table ("id", "text c2" FILLER VARCHAR(13), "note" AS SUBSTR("text c2", 2), "photo" FORMAT 'hex', "price") FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- create change table with a key with text
CREATE LOCAL TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(4), c1 INT, c2 VARCHAR(12), c3 LONG VARBINARY(65535), c4 DOUBLE PRECISION) ON COMMIT PRESERVE ROWS
-- load changes with a key with text
COPY the_changes (op, mask, c1, "text c2" FILLER VARCHAR(13), c2 AS SUBSTR("text c2", 2), c3 FORMAT 'hex', c4) FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- record conflicts with a key with text
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c2::VARCHAR(1000), 'NULL') || ', ' || COALESCE(s.c1::VARCHAR(1000), 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN the_table t ON t."note" = s.c2 AND t."id" = s.c1 WHERE (s.expected = 0) <> (t."note" IS NULL)
-- delete with a key with text
DELETE FROM the_table WHERE EXISTS (SELECT 1 FROM the_changes combline_work_row WHERE combline_work_row.op <> 'U' AND the_table."note" = combline_work_row.c2 AND the_table."id" = combline_work_row.c1)
-- insert with a key with text
INSERT INTO the_table ("id", "note", "photo", "price") SELECT c1, c2, c3, c4 FROM the_changes WHERE op = 'I'
-- update with a key with text
UPDATE the_table AS t SET "photo" = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t."photo" END, "price" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t."price" END FROM the_changes s WHERE s.op = 'U' AND t."note" = s.c2 AND t."id" = s.c1
-- create table with a key with a raw column
CREATE TABLE the_table ("id" INT, "note" VARCHAR(12), "photo" LONG VARBINARY(65535), "price" DOUBLE PRECISION, "id__raw" VARCHAR(256)) ORDER BY "id" SEGMENTED BY HASH("id") ALL NODES
-- load table with a key with a raw column
COPY the_table ("id", "text c2" FILLER VARCHAR(13), "note" AS SUBSTR("text c2", 2), "photo" FORMAT 'hex', "price", "text c1_raw" FILLER VARCHAR(257), "id__raw" AS SUBSTR("text c1_raw", 2)) FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- create change table with a key with a raw column
CREATE LOCAL TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(5), c1 INT, c2 VARCHAR(12), c3 LONG VARBINARY(65535), c4 DOUBLE PRECISION, c1_raw VARCHAR(256)) ON COMMIT PRESERVE ROWS
-- load changes with a key with a raw column
COPY the_changes (op, mask, c1, "text c2" FILLER VARCHAR(13), c2 AS SUBSTR("text c2", 2), c3 FORMAT 'hex', c4, "text c1_raw" FILLER VARCHAR(257), c1_raw AS SUBSTR("text c1_raw", 2)) FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- record conflicts with a key with a raw column
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::VARCHAR(1000), 'NULL') || ', ' || COALESCE(s.c1_raw::VARCHAR(1000), 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN (SELECT s.line, COUNT(*) AS copies FROM the_table t JOIN the_changes s ON HASH(t."id", t."id__raw") = HASH(s.c1, s.c1_raw) AND t."id" <=> s.c1 AND t."id__raw" <=> s.c1_raw GROUP BY s.line) found ON found.line = s.line WHERE COALESCE(found.copies, 0) <> s.expected
-- delete with a key with a raw column
DELETE FROM the_table WHERE EXISTS (SELECT 1 FROM the_changes combline_work_row WHERE combline_work_row.op <> 'U' AND HASH(the_table."id", the_table."id__raw") = HASH(combline_work_row.c1, combline_work_row.c1_raw) AND the_table."id" <=> combline_work_row.c1 AND the_table."id__raw" <=> combline_work_row.c1_raw)
-- insert with a key with a raw column
INSERT INTO the_table ("id", "note", "photo", "price", "id__raw") SELECT c1, c2, c3, c4, c1_raw FROM the_changes WHERE op = 'I'
-- update with a key with a raw column
UPDATE the_table AS t SET "note" = CASE WHEN SUBSTR(s.mask, 2, 1) = '1' THEN s.c2 ELSE t."note" END, "photo" = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t."photo" END, "price" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t."price" END FROM the_changes s WHERE s.op = 'U' AND HASH(t."id", t."id__raw") = HASH(s.c1, s.c1_raw) AND t."id" <=> s.c1 AND t."id__raw" <=> s.c1_raw
-- create table with no key
CREATE TABLE the_table ("id" INT, "note" VARCHAR(12), "photo" LONG VARBINARY(65535), "price" DOUBLE PRECISION)
-- load table with no key
COPY the_table ("id", "text c2" FILLER VARCHAR(13), "note" AS SUBSTR("text c2", 2), "photo" FORMAT 'hex', "price") FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- create change table with no key
CREATE LOCAL TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(4), c1 INT, c2 VARCHAR(12), c3 LONG VARBINARY(65535), c4 DOUBLE PRECISION) ON COMMIT PRESERVE ROWS
-- load changes with no key
COPY the_changes (op, mask, c1, "text c2" FILLER VARCHAR(13), c2 AS SUBSTR("text c2", 2), c3 FORMAT 'hex', c4) FROM STDIN DELIMITER E'\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT
-- record conflicts with no key
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::VARCHAR(1000), 'NULL') || ', ' || COALESCE(s.c2::VARCHAR(1000), 'NULL') || ', ' || COALESCE(TO_HEX(s.c3::VARBINARY(500)), 'NULL') || ', ' || COALESCE(s.c4::VARCHAR(1000), 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN (SELECT s.line, COUNT(*) AS copies FROM the_table t JOIN the_changes s ON HASH(t."id", t."note", t."photo", t."price") = HASH(s.c1, s.c2, s.c3, s.c4) AND t."id" <=> s.c1 AND t."note" <=> s.c2 AND t."photo" <=> s.c3 AND t."price" <=> s.c4 WHERE s.op = 'D' GROUP BY s.line) found ON found.line = s.line WHERE COALESCE(found.copies, 0) < s.expected
-- delete with no key
DELETE FROM the_table WHERE EXISTS (SELECT 1 FROM the_changes combline_work_row WHERE combline_work_row.op = 'D' AND HASH(the_table."id", the_table."note", the_table."photo", the_table."price") = HASH(combline_work_row.c1, combline_work_row.c2, combline_work_row.c3, combline_work_row.c4) AND the_table."id" <=> combline_work_row.c1 AND the_table."note" <=> combline_work_row.c2 AND the_table."photo" <=> combline_work_row.c3 AND the_table."price" <=> combline_work_row.c4)
-- insert with no key
INSERT INTO the_table ("id", "note", "photo", "price") SELECT c1, c2, c3, c4 FROM the_changes WHERE op = 'I' UNION ALL SELECT c1, c2, c3, c4 FROM the_duplicates
-- create duplicates table
CREATE LOCAL TEMPORARY TABLE the_duplicates (c1 INT, c2 VARCHAR(12), c3 LONG VARBINARY(65535), c4 DOUBLE PRECISION) ON COMMIT PRESERVE ROWS
-- save duplicates
INSERT INTO the_duplicates (c1, c2, c3, c4) SELECT c1, c2, c3, c4 FROM (SELECT s.c1, s.c2, s.c3, s.c4, s.expected, ROW_NUMBER() OVER (PARTITION BY s.line ORDER BY s.line) AS place FROM the_table t JOIN the_changes s ON HASH(t."id", t."note", t."photo", t."price") = HASH(s.c1, s.c2, s.c3, s.c4) AND t."id" <=> s.c1 AND t."note" <=> s.c2 AND t."photo" <=> s.c3 AND t."price" <=> s.c4 WHERE s.op = 'D') copies WHERE place > expected
