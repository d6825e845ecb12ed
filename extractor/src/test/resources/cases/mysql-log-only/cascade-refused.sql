-- A cascade that a RESTRICT further down refuses changes nothing, while the statement's other rows go through.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
CREATE TABLE holder (id INT PRIMARY KEY, c INT, FOREIGN KEY (c) REFERENCES child (id));
INSERT INTO parent VALUES (1), (2), (3), (4);
INSERT INTO child VALUES (10, 1), (21, 2), (30, 3), (40, 4);
INSERT INTO holder VALUES (1, 21), (2, 40);
-- @stream
DELETE IGNORE FROM parent WHERE id <= 3;
BEGIN; DELETE FROM holder WHERE id = 2; DELETE FROM parent WHERE id = 4; COMMIT;
