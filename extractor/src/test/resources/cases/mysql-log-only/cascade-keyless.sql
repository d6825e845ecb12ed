-- A child without a key has duplicates, some copied, some staged and some already deleted, and values that are awkward to compare.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE gone (p INT, f DOUBLE, t TEXT, b BLOB, j JSON, at DATETIME, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE nulled (p INT, word VARCHAR(9), UNIQUE (p, word), FOREIGN KEY (p) REFERENCES parent (id) ON DELETE SET NULL ON UPDATE SET NULL);
SET sql_mode = '';
INSERT INTO parent VALUES (1), (2), (3), (4);
INSERT INTO gone SELECT a.id, 0.1, 'a\\N\n\r\tb', x'00FF01', '{"a": 1.0}', '0000-00-00' FROM parent a, parent b;
INSERT INTO gone (p) SELECT a.id FROM parent a, parent b;
INSERT INTO nulled SELECT id, 'x' FROM parent UNION ALL SELECT a.id, NULL FROM parent a, parent b UNION ALL SELECT NULL, 'x';
-- @stream
INSERT INTO gone (p) VALUES (1), (2), (2), (3);
DELETE FROM gone WHERE p = 1 AND t IS NULL LIMIT 2;
DELETE FROM gone WHERE p = 2 AND t IS NOT NULL LIMIT 1;
UPDATE nulled SET p = 4 WHERE p = 1 AND word IS NULL LIMIT 1;
-- @sync
DELETE FROM gone WHERE p = 2 AND t IS NULL LIMIT 1;
DELETE FROM parent WHERE id = 1;
UPDATE parent SET id = 1 WHERE id = 2;
UPDATE parent SET id = 2 WHERE id = 3;
DELETE FROM parent WHERE id = 2;
