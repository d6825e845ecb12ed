-- The children's rows were stored under other columns than they have when a cascade moves them.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (old INT, p INT, seq SMALLINT, name VARCHAR(3), PRIMARY KEY (p, seq), FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE keyless (p INT, n SMALLINT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO parent VALUES (1), (2), (3), (4), (5), (6);
INSERT INTO child SELECT 9, id, 1, 'one' FROM parent;
INSERT INTO keyless SELECT id, 1 FROM parent;
-- @stream
INSERT INTO child SELECT 9, id, 2, 'two' FROM parent;
DELETE FROM parent WHERE id = 1;
ALTER TABLE child ADD price DECIMAL(5, 2) NOT NULL DEFAULT 1.5 FIRST, DROP old;
ALTER TABLE keyless ADD word VARCHAR(9) DEFAULT 'new' FIRST;
ALTER TABLE parent ADD note INT DEFAULT 3 FIRST;
UPDATE parent SET id = 12 WHERE id = 2;
-- @sync
ALTER TABLE child MODIFY seq BIGINT NOT NULL, MODIFY name VARCHAR(30) AFTER price, ADD old VARCHAR(9);
ALTER TABLE keyless MODIFY n BIGINT;
INSERT INTO keyless VALUES ('new', 3, 1), ('new', 4, 1);
UPDATE parent SET id = 13 WHERE id = 3;
DELETE FROM parent WHERE id = 4;
OPTIMIZE TABLE child;
UPDATE parent SET id = 22 WHERE id = 12;
