-- A foreign key follows its tables and columns through renames, and a new table under the parent's old name has no children.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, q INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
INSERT INTO parent VALUES (1), (2), (3), (4), (5), (6), (7);
INSERT INTO child SELECT id, id, 8 - id FROM parent;
-- @stream
RENAME TABLE parent TO elder;
CREATE TABLE parent (id INT PRIMARY KEY);
INSERT INTO parent SELECT id FROM elder;
DELETE FROM elder WHERE id = 1;
DELETE FROM parent WHERE id = 2;
ALTER TABLE child RENAME TO heir;
ALTER TABLE elder RENAME COLUMN id TO code;
ALTER TABLE heir CHANGE p q INT, CHANGE q p INT;
DELETE FROM elder WHERE code = 3;
-- @sync
RENAME TABLE parent TO spare, elder TO parent, spare TO elder;
DELETE FROM parent WHERE code = 4;
DELETE FROM elder WHERE id = 5;
ALTER TABLE heir DROP FOREIGN KEY heir_ibfk_1;
DELETE FROM parent WHERE code = 6;
