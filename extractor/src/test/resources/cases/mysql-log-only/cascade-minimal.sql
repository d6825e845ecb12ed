-- A MINIMAL image has only the primary key and what was set, so the referenced columns and the children's other columns come from the copy.
CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR(9), hall INT, seq INT, note TEXT, UNIQUE (code), UNIQUE (hall, seq));
CREATE TABLE child (id INT PRIMARY KEY, code VARCHAR(9), hall INT, seq INT, note TEXT,
  FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (hall, seq) REFERENCES parent (hall, seq) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO parent VALUES (1, 'a', 1, 1, 'p'), (2, 'b', 1, 2, 'q'), (3, 'c', 2, 1, 'r'), (4, 'd', 2, 2, 's'), (5, 'e', 3, 1, 't');
INSERT INTO child SELECT a.id * 10 + b.id, UPPER(a.code), b.hall, b.seq, 'kept' FROM parent a, parent b;
-- @stream
SET binlog_row_image = MINIMAL;
UPDATE child SET code = 'a' WHERE id = 22;
UPDATE child SET code = 'b' WHERE id = 12;
UPDATE child SET seq = 2 WHERE id = 41;
UPDATE child SET note = 'changed' WHERE id IN (13, 33);
UPDATE parent SET code = 'cc' WHERE id = 3;
-- @sync
SET binlog_row_image = MINIMAL;
DELETE FROM parent WHERE id = 1;
UPDATE parent SET seq = 7 WHERE id = 2;
UPDATE parent SET code = 'ccc' WHERE id = 3;
UPDATE parent SET code = 'd', note = 'the same code' WHERE id = 4;
UPDATE parent SET note = 'no key' WHERE id = 5;
INSERT INTO parent (id, code) VALUES (6, 'f');
INSERT INTO child (id, code) VALUES (60, 'F');
DELETE FROM parent WHERE id = 6;
