-- A composite key matches only if all its parts do, and a NULL part matches nothing. Its columns may be in any order.
CREATE TABLE shelf (id INT PRIMARY KEY, hall INT, seq INT, UNIQUE (hall, seq));
CREATE TABLE box (id INT PRIMARY KEY, seq INT, note TEXT, hall INT, FOREIGN KEY (hall, seq) REFERENCES shelf (hall, seq) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE label (id INT PRIMARY KEY, hall INT, seq INT, FOREIGN KEY (hall, seq) REFERENCES shelf (hall, seq) ON DELETE SET NULL ON UPDATE SET NULL);
INSERT INTO shelf VALUES (1, 1, 2), (2, 2, 1), (3, 1, NULL), (4, NULL, NULL), (5, 11, 1), (6, 1, 11), (7, 3, 3), (8, 4, 4), (9, 5, NULL);
INSERT INTO box SELECT id, seq, 'kept', hall FROM shelf;
INSERT INTO label SELECT * FROM shelf;
-- @stream
DELETE FROM shelf WHERE id IN (1, 3, 4, 5);
UPDATE shelf SET seq = 30 WHERE id = 7;
UPDATE shelf SET seq = NULL WHERE id = 8;
UPDATE shelf SET seq = 5 WHERE id = 9;
