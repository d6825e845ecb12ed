-- Children are found in the parts that a merge wrote, under later lines, and after a TRUNCATE.
CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE);
CREATE TABLE child (id INT PRIMARY KEY, code VARCHAR(9), at DATETIME(3), FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE keyless (p INT, day DATE, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE emptied (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e');
INSERT INTO child SELECT id, code, '1582-10-10 01:02:03.004' FROM parent;
INSERT INTO keyless SELECT a.id, '1582-10-10' FROM parent a, parent b;
INSERT INTO emptied SELECT id, id FROM parent;
-- @stream
DELETE FROM parent WHERE id = 1;
INSERT INTO child SELECT id + 10, UPPER(code), NULL FROM parent;
UPDATE child SET code = 'c' WHERE id = 2;
DELETE FROM keyless WHERE p = 3 LIMIT 2;
-- @merge
UPDATE child SET code = 'e' WHERE id = 12;
TRUNCATE emptied;
INSERT INTO emptied VALUES (2, 3), (7, 2);
DELETE FROM parent WHERE id = 2;
UPDATE parent SET id = 13, code = 'x' WHERE id = 3;
