-- Each delete cascades by the foreign keys of its own time, which are added, replaced and dropped, by given and by generated names.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, a INT, b INT, c INT, FOREIGN KEY (b) REFERENCES parent (id) ON DELETE SET NULL);
INSERT INTO parent VALUES (1), (2), (3), (4), (5), (6), (7), (8);
INSERT INTO child SELECT id, id, NULL, NULL FROM parent UNION ALL SELECT id + 10, NULL, id, NULL FROM parent UNION ALL SELECT id + 20, NULL, NULL, id FROM parent;
-- @stream
DELETE FROM parent WHERE id = 1;
SET foreign_key_checks = 0;
ALTER TABLE child ADD CONSTRAINT named FOREIGN KEY (a) REFERENCES parent (id) ON DELETE CASCADE;
ALTER TABLE child ADD FOREIGN KEY (c) REFERENCES parent (id) ON DELETE CASCADE;
SET foreign_key_checks = 1;
DELETE FROM parent WHERE id = 2;
ALTER TABLE child DROP FOREIGN KEY child_ibfk_1;
DELETE FROM parent WHERE id = 3;
-- @sync
ALTER TABLE child DROP FOREIGN KEY NAMED;
DELETE FROM parent WHERE id = 4;
DELETE FROM child WHERE a NOT IN (SELECT id FROM parent) AND a < 4 OR c = 1;
UPDATE child SET a = 5 WHERE a = 4;
ALTER TABLE child DROP FOREIGN KEY child_ibfk_2, ADD CONSTRAINT again FOREIGN KEY (a) REFERENCES parent (id) ON DELETE SET NULL;
DELETE FROM parent WHERE id = 5;
ALTER TABLE child DROP CONSTRAINT again;
DELETE FROM parent WHERE id = 6;
ALTER TABLE child ADD d INT DEFAULT 7, ADD FOREIGN KEY (d) REFERENCES parent (id) ON UPDATE CASCADE;
UPDATE child SET d = 8 WHERE id % 2 = 0;
UPDATE parent SET id = 17 WHERE id = 7;
