-- Keys shift, swap and come back, so that each row's cascade must see the result of the one before.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (p INT, seq INT, was INT, PRIMARY KEY (p, seq), FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO parent VALUES (1), (2), (3), (4), (5);
INSERT INTO child SELECT a.id, b.id, a.id FROM parent a, parent b WHERE b.id <= a.id;
-- @stream
UPDATE parent SET id = id + 1 ORDER BY id DESC;
BEGIN; UPDATE parent SET id = 0 WHERE id = 2; UPDATE parent SET id = 2 WHERE id = 3; UPDATE parent SET id = 3 WHERE id = 0; COMMIT;
UPDATE child SET was = -was WHERE p = 3;
-- @sync
BEGIN; DELETE FROM parent WHERE id = 4; UPDATE parent SET id = 4 WHERE id = 6; UPDATE child SET p = 5, seq = 9 WHERE p = 4 AND seq = 1; COMMIT;
UPDATE parent SET id = id - 1 ORDER BY id;
