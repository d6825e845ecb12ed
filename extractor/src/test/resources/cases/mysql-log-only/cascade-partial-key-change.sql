-- A partial image changes the parent's primary key, so the rest of its row comes from the copy too.
CREATE TABLE parent (id INT PRIMARY KEY, n INT, body TEXT);
CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON UPDATE CASCADE);
INSERT INTO parent VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c');
INSERT INTO child SELECT id, id FROM parent;
-- @stream
SET binlog_row_image = MINIMAL;
UPDATE parent SET id = 11 WHERE id = 1;
SET binlog_row_image = NOBLOB;
UPDATE parent SET id = 12 WHERE id = 2;
-- A key that nothing refers to moves in the same way, in a table that is a parent by another column.
CREATE TABLE coded (id INT PRIMARY KEY, code INT UNIQUE, note TEXT);
CREATE TABLE of_code (id INT PRIMARY KEY, code INT, FOREIGN KEY (code) REFERENCES coded (code) ON DELETE CASCADE);
INSERT INTO coded VALUES (1, 10, 'kept'), (2, 20, 'kept too');
INSERT INTO of_code VALUES (1, 10), (2, 20);
SET binlog_row_image = MINIMAL;
UPDATE coded SET id = id + 10;
DELETE FROM coded WHERE id = 11;
