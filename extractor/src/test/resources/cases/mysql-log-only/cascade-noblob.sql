-- A NOBLOB image leaves out the long columns, which the changed children keep.
CREATE TABLE parent (id INT PRIMARY KEY, code INT UNIQUE, body TEXT);
CREATE TABLE child (code INT, seq INT, other INT, body BLOB, PRIMARY KEY (code, seq),
  FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE ON UPDATE CASCADE, FOREIGN KEY (other) REFERENCES parent (id) ON DELETE SET NULL);
INSERT INTO parent VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c');
INSERT INTO child SELECT a.code, b.id, b.id, CONCAT(a.body, b.body) FROM parent a, parent b;
-- @stream
SET binlog_row_image = NOBLOB;
UPDATE child SET other = 1 WHERE code = 20 AND seq = 2;
UPDATE child SET body = 'new' WHERE code = 20 AND seq = 3;
UPDATE parent SET code = 21 WHERE id = 2;
DELETE FROM parent WHERE id = 1;
