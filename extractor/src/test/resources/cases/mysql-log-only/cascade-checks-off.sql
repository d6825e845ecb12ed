-- Without foreign_key_checks nothing cascades, even in the middle of a transaction. A later parent adopts the orphans.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO parent VALUES (1), (2), (3), (4), (5), (6), (7);
INSERT INTO child SELECT id, id FROM parent;
-- @stream
BEGIN; DELETE FROM parent WHERE id = 1; SET foreign_key_checks = 0; DELETE FROM parent WHERE id IN (2, 3); UPDATE parent SET id = 14 WHERE id = 4;
SET foreign_key_checks = 1; DELETE FROM parent WHERE id = 5; COMMIT;
INSERT INTO parent VALUES (2);
DELETE FROM parent WHERE id = 2;
UPDATE parent SET id = 3 WHERE id = 6;
UPDATE parent SET id = 13 WHERE id = 3;
SET foreign_key_checks = 0;
DROP TABLE parent;
CREATE TABLE parent (id INT PRIMARY KEY);
SET foreign_key_checks = 1;
INSERT INTO parent VALUES (7);
DELETE FROM parent;
