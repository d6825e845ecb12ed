-- A REPLACE resets the columns that it does not name, also where its partial image leaves them out.
-- @recopied-on-MariaDB latest
CREATE TABLE stock (id INT PRIMARY KEY, a INT DEFAULT 5, b INT, note TEXT);
CREATE TABLE single (id INT DEFAULT 0 PRIMARY KEY, a INT DEFAULT 5, b INT);
CREATE TABLE latest (id INT PRIMARY KEY, a INT DEFAULT 5, b INT);
CREATE TABLE total (id INT PRIMARY KEY, a INT, b INT);
CREATE TABLE sale (n INT);
INSERT INTO stock VALUES (1, 1, 1, 'x'), (2, 2, 2, 'x'), (3, 3, 3, 'x'), (4, 4, 4, 'x');
INSERT INTO single VALUES (0, 1, 1);
INSERT INTO latest VALUES (1, 1, 1);
INSERT INTO total VALUES (1, 1, 1);
CREATE TRIGGER remember AFTER INSERT ON sale FOR EACH ROW REPLACE INTO latest (id, b) VALUES (1, NEW.n);
CREATE TRIGGER add_up BEFORE INSERT ON sale FOR EACH ROW UPDATE total SET b = b + NEW.n;
-- @stream
SET SESSION binlog_row_image = 'MINIMAL';
BEGIN;
/* update stock */ replace `stock` (id, b) VALUES (1, 9);
INSERT INTO stock (id, b) VALUES (2, 9) ON DUPLICATE KEY UPDATE b = 9;
UPDATE stock SET id = id, note = REPLACE(note, 'x', 'y') WHERE id = 4;
COMMIT;
REPLACE INTO single (b) VALUES (9);
INSERT INTO sale VALUES (7);
SET SESSION binlog_row_image = 'NOBLOB';
REPLACE INTO stock (id, b) VALUES (3, 9);
