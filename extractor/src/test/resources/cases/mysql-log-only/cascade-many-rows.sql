-- One parent has more children than a block has lines, and one statement deletes thousands of parents.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, q INT,
  FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE, FOREIGN KEY (q) REFERENCES parent (id) ON DELETE SET NULL);
INSERT INTO parent WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 59) SELECT a.i * 60 + b.i FROM n a, n b;
INSERT INTO child SELECT a.id * 4 + b.id, IF(b.id = 0, a.id, 1), a.id * 7 % 3600 FROM parent a, parent b WHERE b.id < 4;
-- @stream
DELETE FROM parent WHERE id = 1;
DELETE FROM parent WHERE id % 3 > 0;
