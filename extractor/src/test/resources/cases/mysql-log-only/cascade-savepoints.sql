-- What a savepoint rolls back neither cascades nor is missed by a later cascade. A MyISAM write keeps the undone rows in MariaDB's log.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM;
INSERT INTO parent VALUES (1), (2), (3), (4), (5), (6);
INSERT INTO child SELECT id * 10, id FROM parent;
-- @stream
BEGIN; /*M! INSERT INTO plain */ SELECT 1; INSERT INTO child VALUES (11, 1);
SAVEPOINT a; DELETE FROM parent WHERE id = 1; UPDATE child SET p = 3 WHERE id = 20; INSERT INTO child VALUES (41, 4);
SAVEPOINT b; UPDATE parent SET id = 15 WHERE id = 5; /*M! INSERT INTO plain */ SELECT 2; ROLLBACK TO b;
DELETE FROM parent WHERE id = 6; /*M! INSERT INTO plain */ SELECT 3; ROLLBACK TO a;
UPDATE parent SET id = 12 WHERE id = 2; DELETE FROM parent WHERE id = 3; UPDATE parent SET id = 14 WHERE id = 4; COMMIT;
BEGIN; DELETE FROM parent WHERE id = 5; /*M! INSERT INTO plain */ SELECT 4; ROLLBACK;
UPDATE parent SET id = 11 WHERE id = 1;
UPDATE parent SET id = 16 WHERE id = 6;
