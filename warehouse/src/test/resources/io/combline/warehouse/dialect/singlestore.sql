-- settings
SET sql_mode = 'STRICT_ALL_TABLES'
-- limit lock waits
SET lock_wait_timeout = @@global.lock_wait_timeout
-- stop lock waits
SET lock_wait_timeout = 1
-- TLS version
SHOW STATUS LIKE 'Ssl_version'
-- instant
'2001-09-09 01:46:40.123'
-- list tables
SELECT schema_name, NULL FROM information_schema.schemata WHERE schema_name LIKE ? UNION ALL SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema LIKE ?
-- create schema
CREATE DATABASE IF NOT EXISTS `the_schema`
-- create bookkeeping tables
CREATE TABLE IF NOT EXISTS `the_schema`.combline_conflicts (source_name VARCHAR(40), table_name VARCHAR(128), seqno BIGINT, operation VARCHAR(6), row_key VARCHAR(4000), noticed_at DATETIME(6)) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
CREATE TABLE IF NOT EXISTS `the_schema`.combline_tables (source_name VARCHAR(40), table_name VARCHAR(128), state VARCHAR(10), reason LONGTEXT, follows INT, last_commit BIGINT, layout LONGTEXT, PRIMARY KEY (source_name, table_name)) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
CREATE TABLE IF NOT EXISTS `the_schema`.combline_position (source_name VARCHAR(40), batch BIGINT, storage LONGTEXT, storage_id VARCHAR(40), last_commit BIGINT, attempt VARCHAR(40), seqno BIGINT, conflicts BIGINT, complete_through DATETIME(6), PRIMARY KEY (source_name)) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
-- create private table
CREATE TABLE the_table (`id` BIGINT, `note` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, `photo` LONGBLOB, `price` DOUBLE, `price__raw` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, SHARD KEY (`id`), SORT KEY (`id`))
-- create table like
CREATE TABLE the_table LIKE the_from
-- add column
ALTER TABLE the_table ADD COLUMN `note` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT 'it''s \\'
-- add binary column
ALTER TABLE the_table ADD COLUMN `photo` LONGBLOB DEFAULT x'ff'
-- add column without default
ALTER TABLE the_table ADD COLUMN `note` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
-- rename column
ALTER TABLE the_table CHANGE `the_from` `note`
-- drop column
ALTER TABLE the_table DROP COLUMN `note`
-- rename table
ALTER TABLE the_table RENAME TO `the_name`
-- swap tables
DROP TABLE `the_schema`.`the_name`
ALTER TABLE `the_schema`.`the_second` RENAME TO `the_name`
-- drop table
DROP TABLE IF EXISTS the_table
-- delete all rows
DELETE FROM the_table
-- copy rows
INSERT INTO the_table (`id`, `note`, `photo`, `price`, `price__raw`) SELECT `id`, `note`, `photo`, `price`, `price__raw` FROM the_from
-- insert converted
INSERT INTO the_table (`id`, `note`, `photo`, `price`, `price__raw`) SELECT `id`, `note`, `photo`, `price`, `price__raw` FROM the_from
-- select all rows
SELECT t.`id`, t.`note`, t.`photo`, t.`price` * 1e0, t.`price__raw` FROM the_table t
-- read a date
CAST(t.`day` AS CHAR)
-- create table with a plain key
CREATE TABLE the_table (`id` BIGINT, `note` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, `photo` LONGBLOB, `price` DOUBLE, `price__raw` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, SHARD KEY (`id`), SORT KEY (`id`))
-- load table with a plain key
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_table CHARACTER SET utf8mb4 (`id`, `note`, @c3, `price`, `price__raw`) SET `photo` = UNHEX(@c3)
-- create change table with a plain key
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(5), c1 BIGINT, c2 LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, c3 LONGBLOB, c4 DOUBLE, c4_raw LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, SHARD KEY (c1))
-- load changes with a plain key
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_changes CHARACTER SET utf8mb4 (op, mask, c1, c2, @c3, c4, c4_raw) SET c3 = UNHEX(@c3)
-- record conflicts with a plain key
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT 'the_source', 'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(CONCAT_WS(', ', COALESCE(CAST(s.c1 AS CHAR), 'NULL')), 1000), UTC_TIMESTAMP() FROM the_changes s LEFT JOIN the_table t ON t.`id` = s.c1 WHERE (s.expected = 0) <> (t.`id` IS NULL)
-- delete with a plain key
DELETE the_table FROM the_table JOIN the_changes combline_work_row ON the_table.`id` = combline_work_row.c1 WHERE combline_work_row.op <> 'U'
-- insert with a plain key
INSERT INTO the_table (`id`, `note`, `photo`, `price`, `price__raw`) SELECT c1, c2, c3, c4, c4_raw FROM the_changes WHERE op = 'I'
-- update with a plain key
UPDATE the_table t JOIN the_changes s ON t.`id` = s.c1 SET t.`note` = CASE WHEN SUBSTR(s.mask, 2, 1) = '1' THEN s.c2 ELSE t.`note` END, t.`photo` = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t.`photo` END, t.`price` = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t.`price` END, t.`price__raw` = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4_raw ELSE t.`price__raw` END WHERE s.op = 'U'
-- create table with a key with text
CREATE TABLE the_table (`id` BIGINT, `note` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, `photo` LONGBLOB, `price` DOUBLE, SHARD KEY (`note`, `id`), SORT KEY (`note`, `id`))
-- load table with a key with text
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_table CHARACTER SET utf8mb4 (`id`, `note`, @c3, `price`) SET `photo` = UNHEX(@c3)
-- create change table with a key with text
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(4), c1 BIGINT, c2 LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, c3 LONGBLOB, c4 DOUBLE, SHARD KEY (c2, c1))
-- load changes with a key with text
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_changes CHARACTER SET utf8mb4 (op, mask, c1, c2, @c3, c4) SET c3 = UNHEX(@c3)
-- record conflicts with a key with text
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT 'the_source', 'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(CONCAT_WS(', ', COALESCE(CAST(s.c2 AS CHAR), 'NULL'), COALESCE(CAST(s.c1 AS CHAR), 'NULL')), 1000), UTC_TIMESTAMP() FROM the_changes s LEFT JOIN the_table t ON t.`note` = s.c2 AND LENGTH(t.`note`) = LENGTH(s.c2) AND t.`id` = s.c1 WHERE (s.expected = 0) <> (t.`note` IS NULL)
-- delete with a key with text
DELETE the_table FROM the_table JOIN the_changes combline_work_row ON the_table.`note` = combline_work_row.c2 AND LENGTH(the_table.`note`) = LENGTH(combline_work_row.c2) AND the_table.`id` = combline_work_row.c1 WHERE combline_work_row.op <> 'U'
-- insert with a key with text
INSERT INTO the_table (`id`, `note`, `photo`, `price`) SELECT c1, c2, c3, c4 FROM the_changes WHERE op = 'I'
-- update with a key with text
UPDATE the_table t JOIN the_changes s ON t.`note` = s.c2 AND LENGTH(t.`note`) = LENGTH(s.c2) AND t.`id` = s.c1 SET t.`photo` = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t.`photo` END, t.`price` = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t.`price` END WHERE s.op = 'U'
-- create table with a key with a raw column
CREATE TABLE the_table (`id` BIGINT, `note` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, `photo` LONGBLOB, `price` DOUBLE, `id__raw` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, SHARD KEY (`id`), SORT KEY (`id`))
-- load table with a key with a raw column
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_table CHARACTER SET utf8mb4 (`id`, `note`, @c3, `price`, `id__raw`) SET `photo` = UNHEX(@c3)
-- create change table with a key with a raw column
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(5), digest BIGINT, c1 BIGINT, c2 LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, c3 LONGBLOB, c4 DOUBLE, c1_raw LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, SHARD KEY (c1))
-- load changes with a key with a raw column
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_changes CHARACTER SET utf8mb4 (op, mask, c1, c2, @c3, c4, c1_raw) SET c3 = UNHEX(@c3)
-- prepare joins with a key with a raw column
UPDATE the_changes s SET s.digest = CRC32(CONCAT_WS(',', CRC32(s.c1), CRC32(s.c1_raw)))
-- record conflicts with a key with a raw column
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT 'the_source', 'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(CONCAT_WS(', ', COALESCE(CAST(s.c1 AS CHAR), 'NULL'), COALESCE(CAST(s.c1_raw AS CHAR), 'NULL')), 1000), UTC_TIMESTAMP() FROM the_changes s LEFT JOIN (SELECT s.line, COUNT(*) AS copies FROM the_table t JOIN the_changes s ON s.digest = CRC32(CONCAT_WS(',', CRC32(t.`id`), CRC32(t.`id__raw`))) AND t.`id` <=> s.c1 AND t.`id__raw` <=> s.c1_raw AND LENGTH(t.`id__raw`) <=> LENGTH(s.c1_raw) GROUP BY s.line) found ON found.line = s.line WHERE COALESCE(found.copies, 0) <> s.expected
-- delete with a key with a raw column
DELETE the_table FROM the_table JOIN the_changes combline_work_row ON combline_work_row.digest = CRC32(CONCAT_WS(',', CRC32(the_table.`id`), CRC32(the_table.`id__raw`))) AND the_table.`id` <=> combline_work_row.c1 AND the_table.`id__raw` <=> combline_work_row.c1_raw AND LENGTH(the_table.`id__raw`) <=> LENGTH(combline_work_row.c1_raw) WHERE combline_work_row.op <> 'U'
-- insert with a key with a raw column
INSERT INTO the_table (`id`, `note`, `photo`, `price`, `id__raw`) SELECT c1, c2, c3, c4, c1_raw FROM the_changes WHERE op = 'I'
-- update with a key with a raw column
UPDATE the_table t JOIN the_changes s ON s.digest = CRC32(CONCAT_WS(',', CRC32(t.`id`), CRC32(t.`id__raw`))) AND t.`id` <=> s.c1 AND t.`id__raw` <=> s.c1_raw AND LENGTH(t.`id__raw`) <=> LENGTH(s.c1_raw) SET t.`note` = CASE WHEN SUBSTR(s.mask, 2, 1) = '1' THEN s.c2 ELSE t.`note` END, t.`photo` = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t.`photo` END, t.`price` = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t.`price` END WHERE s.op = 'U'
-- create table with no key
CREATE TABLE the_table (`id` BIGINT, `note` LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, `photo` LONGBLOB, `price` DOUBLE, SHARD KEY (), SORT KEY ())
-- load table with no key
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_table CHARACTER SET utf8mb4 (`id`, `note`, @c3, `price`) SET `photo` = UNHEX(@c3)
-- create change table with no key
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(4), digest BIGINT, c1 BIGINT, c2 LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, c3 LONGBLOB, c4 DOUBLE, SHARD KEY ())
-- load changes with no key
LOAD DATA LOCAL INFILE 'rows.gz' INTO TABLE the_changes CHARACTER SET utf8mb4 (op, mask, c1, c2, @c3, c4) SET c3 = UNHEX(@c3)
-- prepare joins with no key
UPDATE the_changes s SET s.digest = CRC32(CONCAT_WS(',', CRC32(s.c1), CRC32(s.c2), CRC32(s.c3), CRC32(s.c4)))
-- record conflicts with no key
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT 'the_source', 'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(CONCAT_WS(', ', COALESCE(CAST(s.c1 AS CHAR), 'NULL'), COALESCE(CAST(s.c2 AS CHAR), 'NULL'), COALESCE(HEX(s.c3), 'NULL'), COALESCE(CAST(s.c4 AS CHAR), 'NULL')), 1000), UTC_TIMESTAMP() FROM the_changes s LEFT JOIN (SELECT s.line, COUNT(*) AS copies FROM the_table t JOIN the_changes s ON s.digest = CRC32(CONCAT_WS(',', CRC32(t.`id`), CRC32(t.`note`), CRC32(t.`photo`), CRC32(t.`price`))) AND t.`id` <=> s.c1 AND t.`note` <=> s.c2 AND LENGTH(t.`note`) <=> LENGTH(s.c2) AND t.`photo` <=> s.c3 AND t.`price` <=> s.c4 WHERE s.op = 'D' GROUP BY s.line) found ON found.line = s.line WHERE COALESCE(found.copies, 0) < s.expected
-- delete with no key
DELETE the_table FROM the_table JOIN the_changes combline_work_row ON combline_work_row.digest = CRC32(CONCAT_WS(',', CRC32(the_table.`id`), CRC32(the_table.`note`), CRC32(the_table.`photo`), CRC32(the_table.`price`))) AND the_table.`id` <=> combline_work_row.c1 AND the_table.`note` <=> combline_work_row.c2 AND LENGTH(the_table.`note`) <=> LENGTH(combline_work_row.c2) AND the_table.`photo` <=> combline_work_row.c3 AND the_table.`price` <=> combline_work_row.c4 WHERE combline_work_row.op = 'D'
-- insert with no key
INSERT INTO the_table (`id`, `note`, `photo`, `price`) SELECT c1, c2, c3, c4 FROM the_changes WHERE op = 'I' UNION ALL SELECT c1, c2, c3, c4 FROM the_duplicates
-- create duplicates table
CREATE TEMPORARY TABLE the_duplicates (c1 BIGINT, c2 LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, c3 LONGBLOB, c4 DOUBLE, SHARD KEY ())
-- save duplicates
INSERT INTO the_duplicates (c1, c2, c3, c4) SELECT c1, c2, c3, c4 FROM (SELECT s.c1, s.c2, s.c3, s.c4, s.expected, ROW_NUMBER() OVER (PARTITION BY s.line ORDER BY s.line) AS place FROM the_table t JOIN the_changes s ON s.digest = CRC32(CONCAT_WS(',', CRC32(t.`id`), CRC32(t.`note`), CRC32(t.`photo`), CRC32(t.`price`))) AND t.`id` <=> s.c1 AND t.`note` <=> s.c2 AND LENGTH(t.`note`) <=> LENGTH(s.c2) AND t.`photo` <=> s.c3 AND t.`price` <=> s.c4 WHERE s.op = 'D') copies WHERE place > expected
