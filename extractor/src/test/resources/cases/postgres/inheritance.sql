-- Inherited rows appear once, under their own table, through changes made by way of the parent.
CREATE TABLE parent (id int PRIMARY KEY, v text);
CREATE TABLE child (extra int, PRIMARY KEY (id)) INHERITS (parent);
CREATE TABLE keyless () INHERITS (parent);
INSERT INTO parent VALUES (1, 'p'); INSERT INTO child VALUES (1, 'c', 1), (2, 'c', 2); INSERT INTO keyless VALUES (1, 'k');
-- @stream
UPDATE parent SET v = v || '!' WHERE id = 1;
ALTER TABLE parent ADD COLUMN added int DEFAULT 5;
INSERT INTO child VALUES (3, 'c', 3, 6);
TRUNCATE ONLY parent;
ALTER TABLE child NO INHERIT parent;
DELETE FROM child WHERE id = 2;
ALTER TABLE keyless NO INHERIT parent;
