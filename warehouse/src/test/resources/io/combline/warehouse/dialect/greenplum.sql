-- settings
SET default_transaction_isolation = 'read committed'
SET extra_float_digits = 3
SET statement_timeout = 0
SET row_security = off
-- limit lock waits
SET lock_timeout = '5s'
-- stop lock waits
SET lock_timeout = '50ms'
-- transaction id
SELECT txid_current()
-- TLS version
SELECT 'version', COALESCE(version, '') FROM pg_stat_ssl WHERE pid = pg_backend_pid()
-- missing prerequisites
SELECT 'The user lacks ' || privilege || ' on the database.', format('Run: GRANT %s ON DATABASE %I TO %I;', privilege, current_database(), current_user) FROM unnest(ARRAY['CREATE', 'TEMPORARY']) privilege WHERE NOT has_database_privilege(current_database(), privilege)
-- warnings
SELECT 'The user does not own the database, so it cannot vacuum the catalog, which each batch''s temporary tables bloat.', format('Schedule a daily VACUUM of the tables in pg_catalog, or run: ALTER DATABASE %I OWNER TO %I;', datname, current_user) FROM pg_database WHERE datname = current_database() AND NOT pg_has_role(datdba, 'USAGE') AND CAST(current_setting('server_version_num') AS INT) < 120000
-- instant
TIMESTAMPTZ '2001-09-09 01:46:40.123+00'
-- list tables
SELECT nspname, NULL FROM pg_catalog.pg_namespace WHERE nspname LIKE ? UNION ALL SELECT nspname, relname FROM pg_catalog.pg_namespace n JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid WHERE c.relkind <> 'i' AND nspname LIKE ?
-- create schema
CREATE SCHEMA IF NOT EXISTS "the_schema"
-- create bookkeeping tables
CREATE TABLE IF NOT EXISTS "the_schema".combline_conflicts (source_name VARCHAR(40), table_name VARCHAR(128), seqno BIGINT, operation VARCHAR(6), row_key VARCHAR(4000), noticed_at TIMESTAMPTZ) WITH (appendonly=false)
CREATE TABLE IF NOT EXISTS "the_schema".combline_tables (source_name VARCHAR(40), table_name VARCHAR(128), state VARCHAR(10), reason TEXT, follows INT, last_commit BIGINT, layout TEXT, PRIMARY KEY (source_name, table_name)) WITH (appendonly=false)
CREATE TABLE IF NOT EXISTS "the_schema".combline_position (source_name VARCHAR(40), batch BIGINT, storage TEXT, storage_id VARCHAR(40), last_commit BIGINT, attempt VARCHAR(40), seqno BIGINT, conflicts BIGINT, complete_through TIMESTAMPTZ, PRIMARY KEY (source_name)) WITH (appendonly=false)
-- create private table
CREATE TEMPORARY TABLE the_table ("id" BIGINT, "note" TEXT, "photo" BYTEA, "price" DOUBLE PRECISION, "price__raw" TEXT, PRIMARY KEY ("id")) WITH (appendonly=false) DISTRIBUTED BY ("id")
-- create table like
CREATE TABLE the_table (LIKE the_from INCLUDING ALL)
-- add column
ALTER TABLE the_table ADD COLUMN "note" TEXT DEFAULT E'it''s \\'
-- add binary column
ALTER TABLE the_table ADD COLUMN "photo" BYTEA DEFAULT E'\\xff'
-- add column without default
ALTER TABLE the_table ADD COLUMN "note" TEXT
-- rename column
ALTER TABLE the_table RENAME COLUMN "the_from" TO "note"
-- drop column
ALTER TABLE the_table DROP COLUMN "note"
-- rename table
ALTER TABLE the_table RENAME TO "the_name"
-- drop table
DROP TABLE IF EXISTS the_table
-- delete all rows
DELETE FROM the_table
-- analyze
ANALYZE the_table
-- copy rows
INSERT INTO the_table ("id", "note", "photo", "price", "price__raw") SELECT "id", "note", "photo", "price", "price__raw" FROM the_from
-- insert converted
INSERT INTO the_table ("id", "note", "photo", "price", "price__raw") SELECT CAST("id" AS BIGINT), CAST("note" AS TEXT), CAST("photo" AS BYTEA), CAST("price" AS DOUBLE PRECISION), CAST("price__raw" AS TEXT) FROM the_from
-- select all rows
SELECT t."id", t."note", t."photo", t."price", t."price__raw" FROM the_table t
-- read a date
t."day"::text
-- has user objects
SELECT pg_get_userbyid(c.relowner) <> current_user OR c.reltablespace <> 0 OR c.relreplident <> 'd' OR c.relrowsecurity OR c.relforcerowsecurity OR EXISTS (SELECT 1 FROM aclexplode(c.relacl) WHERE grantor <> c.relowner) OR EXISTS (SELECT 1 FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND attacl IS NOT NULL) OR EXISTS (SELECT 1 FROM pg_description WHERE objoid = c.oid AND classoid = 'pg_class'::regclass) OR EXISTS (SELECT 1 FROM pg_seclabel WHERE objoid = c.oid AND classoid = 'pg_class'::regclass) OR EXISTS (SELECT 1 FROM pg_inherits WHERE inhrelid = c.oid) OR EXISTS (SELECT 1 FROM pg_depend d WHERE (refclassid, refobjid) IN (('pg_class'::regclass, c.oid), ('pg_type'::regclass, c.reltype)) AND deptype <> 'i' AND classid <> 'pg_attrdef'::regclass AND NOT (classid = 'pg_constraint'::regclass AND objid IN (SELECT oid FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'n')))) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = E'the_schema' AND c.relname = E'the_name'
-- cascading keys
SELECT DISTINCT format('%I of %s', c.conname, c.conrelid::regclass) FROM pg_trigger t JOIN pg_constraint c ON c.oid = t.tgconstraint AND c.confrelid = t.tgrelid WHERE t.tgrelid = CAST(? AS regclass) AND (c.confdeltype IN ('c', 'n', 'd') OR c.confupdtype IN ('c', 'n', 'd'))
-- create table with a plain key
CREATE TABLE the_table ("id" BIGINT, "note" TEXT, "photo" BYTEA, "price" DOUBLE PRECISION, "price__raw" TEXT, PRIMARY KEY ("id")) WITH (appendonly=false) DISTRIBUTED BY ("id")
-- load table with a plain key
COPY the_table ("id", "note", "photo", "price", "price__raw") FROM STDIN
-- create change table with a plain key
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(5), c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION, c4_raw TEXT) DISTRIBUTED BY (c1)
-- load changes with a plain key
COPY the_changes (op, mask, c1, c2, c3, c4, c4_raw) FROM STDIN
-- prepare joins with a plain key
ANALYZE the_changes (op, expected, c1)
-- record conflicts with a plain key
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::text, 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN the_table t ON t."id" = s.c1 WHERE (s.expected = 0) <> (t."id" IS NULL)
-- delete with a plain key
DELETE FROM the_table USING the_changes combline_work_row WHERE combline_work_row.op <> 'U' AND the_table."id" = combline_work_row.c1
-- insert with a plain key
INSERT INTO the_table ("id", "note", "photo", "price", "price__raw") SELECT c1, c2, c3, c4, c4_raw FROM the_changes WHERE op = 'I'
-- update with a plain key
UPDATE the_table AS t SET "note" = CASE WHEN SUBSTR(s.mask, 2, 1) = '1' THEN s.c2 ELSE t."note" END, "photo" = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t."photo" END, "price" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t."price" END, "price__raw" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4_raw ELSE t."price__raw" END FROM the_changes s WHERE s.op = 'U' AND t."id" = s.c1
-- create table with a key with text
CREATE TABLE the_table ("id" BIGINT, "note" TEXT, "photo" BYTEA, "price" DOUBLE PRECISION, PRIMARY KEY ("note", "id")) WITH (appendonly=false) DISTRIBUTED BY ("note", "id")
-- load table with a key with text
COPY the_table ("id", "note", "photo", "price") FROM STDIN
-- create change table with a key with text
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(4), c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION) DISTRIBUTED BY (c2, c1)
-- load changes with a key with text
COPY the_changes (op, mask, c1, c2, c3, c4) FROM STDIN
-- prepare joins with a key with text
ANALYZE the_changes (op, expected, c2, c1)
-- record conflicts with a key with text
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c2::text, 'NULL') || ', ' || COALESCE(s.c1::text, 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN the_table t ON t."note" = s.c2 AND t."id" = s.c1 WHERE (s.expected = 0) <> (t."note" IS NULL)
-- delete with a key with text
DELETE FROM the_table USING the_changes combline_work_row WHERE combline_work_row.op <> 'U' AND the_table."note" = combline_work_row.c2 AND the_table."id" = combline_work_row.c1
-- insert with a key with text
INSERT INTO the_table ("id", "note", "photo", "price") SELECT c1, c2, c3, c4 FROM the_changes WHERE op = 'I'
-- update with a key with text
UPDATE the_table AS t SET "photo" = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t."photo" END, "price" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t."price" END FROM the_changes s WHERE s.op = 'U' AND t."note" = s.c2 AND t."id" = s.c1
-- create table with a key with a raw column
CREATE TABLE the_table ("id" BIGINT, "note" TEXT, "photo" BYTEA, "price" DOUBLE PRECISION, "id__raw" TEXT) WITH (appendonly=false) DISTRIBUTED BY ("id")
-- load table with a key with a raw column
COPY the_table ("id", "note", "photo", "price", "id__raw") FROM STDIN
-- create change table with a key with a raw column
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(5), c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION, c1_raw TEXT) DISTRIBUTED BY (c1)
-- load changes with a key with a raw column
COPY the_changes (op, mask, c1, c2, c3, c4, c1_raw) FROM STDIN
-- prepare joins with a key with a raw column
ANALYZE the_changes (op, expected)
-- record conflicts with a key with a raw column
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::text, 'NULL') || ', ' || COALESCE(s.c1_raw::text, 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN (SELECT s.line, COUNT(*) AS copies FROM the_table t JOIN the_changes s ON ROW(t."id", t."id__raw")::text = ROW(s.c1, s.c1_raw)::text GROUP BY s.line) found ON found.line = s.line WHERE COALESCE(found.copies, 0) <> s.expected
-- delete with a key with a raw column
DELETE FROM the_table USING the_changes combline_work_row WHERE combline_work_row.op <> 'U' AND ROW(the_table."id", the_table."id__raw")::text = ROW(combline_work_row.c1, combline_work_row.c1_raw)::text
-- insert with a key with a raw column
INSERT INTO the_table ("id", "note", "photo", "price", "id__raw") SELECT c1, c2, c3, c4, c1_raw FROM the_changes WHERE op = 'I'
-- update with a key with a raw column
UPDATE the_table AS t SET "note" = CASE WHEN SUBSTR(s.mask, 2, 1) = '1' THEN s.c2 ELSE t."note" END, "photo" = CASE WHEN SUBSTR(s.mask, 3, 1) = '1' THEN s.c3 ELSE t."photo" END, "price" = CASE WHEN SUBSTR(s.mask, 4, 1) = '1' THEN s.c4 ELSE t."price" END FROM the_changes s WHERE s.op = 'U' AND ROW(t."id", t."id__raw")::text = ROW(s.c1, s.c1_raw)::text
-- create table with no key
CREATE TABLE the_table ("id" BIGINT, "note" TEXT, "photo" BYTEA, "price" DOUBLE PRECISION) WITH (appendonly=false) DISTRIBUTED RANDOMLY
-- load table with no key
COPY the_table ("id", "note", "photo", "price") FROM STDIN
-- create change table with no key
CREATE TEMPORARY TABLE the_changes (op CHAR(1), expected BIGINT, line BIGINT, seqno BIGINT, mask VARCHAR(4), c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION) DISTRIBUTED RANDOMLY
-- load changes with no key
COPY the_changes (op, mask, c1, c2, c3, c4) FROM STDIN
-- prepare joins with no key
ANALYZE the_changes (op, expected)
-- record conflicts with no key
INSERT INTO the_schema.combline_conflicts (source_name, table_name, seqno, operation, row_key, noticed_at) SELECT E'the_source', E'the_name', s.seqno, CASE WHEN s.expected = 0 THEN 'insert' WHEN s.op = 'D' THEN 'delete' ELSE 'update' END, LEFT(COALESCE(s.c1::text, 'NULL') || ', ' || COALESCE(s.c2::text, 'NULL') || ', ' || COALESCE(s.c3::text, 'NULL') || ', ' || COALESCE(s.c4::text, 'NULL'), 1000), NOW() FROM the_changes s LEFT JOIN (SELECT s.line, COUNT(*) AS copies FROM the_table t JOIN the_changes s ON ROW(t."id", t."note", t."photo", t."price")::text = ROW(s.c1, s.c2, s.c3, s.c4)::text WHERE s.op = 'D' GROUP BY s.line) found ON found.line = s.line WHERE COALESCE(found.copies, 0) < s.expected
-- delete with no key
DELETE FROM the_table USING the_changes combline_work_row WHERE combline_work_row.op = 'D' AND ROW(the_table."id", the_table."note", the_table."photo", the_table."price")::text = ROW(combline_work_row.c1, combline_work_row.c2, combline_work_row.c3, combline_work_row.c4)::text
-- insert with no key
INSERT INTO the_table ("id", "note", "photo", "price") SELECT c1, c2, c3, c4 FROM the_changes WHERE op = 'I' UNION ALL SELECT c1, c2, c3, c4 FROM the_duplicates
-- create duplicates table
CREATE TEMPORARY TABLE the_duplicates (c1 BIGINT, c2 TEXT, c3 BYTEA, c4 DOUBLE PRECISION) DISTRIBUTED RANDOMLY
-- save duplicates
INSERT INTO the_duplicates (c1, c2, c3, c4) SELECT c1, c2, c3, c4 FROM (SELECT s.c1, s.c2, s.c3, s.c4, s.expected, ROW_NUMBER() OVER (PARTITION BY s.line ORDER BY s.line) AS place FROM the_table t JOIN the_changes s ON ROW(t."id", t."note", t."photo", t."price")::text = ROW(s.c1, s.c2, s.c3, s.c4)::text WHERE s.op = 'D') copies WHERE place > expected
