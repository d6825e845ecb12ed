-- A REPLACE resets the columns that it does not name, also where its partial image leaves them out.
-- @recopied-on-MariaDB latest newest second watched
CREATE TABLE stock (id INT PRIMARY KEY, a INT DEFAULT 5, b INT, note TEXT);
CREATE TABLE single (id INT DEFAULT 0 PRIMARY KEY, a INT DEFAULT 5, b INT);
CREATE TABLE latest (id INT PRIMARY KEY, a INT DEFAULT 5, b INT);
CREATE TABLE newest (id INT DEFAULT 1, kind CHAR(1) DEFAULT 'k', a INT DEFAULT 5, b INT, PRIMARY KEY (id, kind));
CREATE TABLE total (id INT PRIMARY KEY, a INT, b INT);
CREATE TABLE watched LIKE latest;
CREATE TABLE first LIKE latest;
CREATE TABLE second LIKE latest;
CREATE TABLE sale (n INT);
INSERT INTO stock VALUES (1, 1, 1, 'x'), (2, 2, 2, 'x'), (3, 3, 3, 'x'), (4, 4, 4, 'x');
INSERT INTO single VALUES (0, 1, 1);
INSERT INTO latest VALUES (1, 1, 1);
INSERT INTO newest VALUES (1, 'k', 1, 1);
INSERT INTO total VALUES (1, 1, 1);
INSERT INTO watched VALUES (1, 1, 1);
INSERT INTO first VALUES (1, 1, 1), (2, 2, 2);
INSERT INTO second VALUES (1, 1, 1), (2, 2, 2);
INSERT INTO sale VALUES (0);
CREATE TRIGGER remember AFTER INSERT ON sale FOR EACH ROW REPLACE INTO latest (id, b) VALUES (1, NEW.n);
CREATE TRIGGER by_default_key AFTER INSERT ON sale FOR EACH ROW REPLACE INTO newest (b) VALUES (NEW.n);
CREATE TRIGGER add_up BEFORE INSERT ON sale FOR EACH ROW UPDATE total SET b = b + NEW.n;
-- MariaDB notes the statement that writes first, which may be a trigger's.
CREATE TRIGGER names_it BEFORE INSERT ON watched FOR EACH ROW UPDATE total, watched SET total.a = total.a + watched.b;
CREATE TRIGGER first_1 BEFORE UPDATE ON sale FOR EACH ROW REPLACE INTO first (id, b) VALUES (1, 9);
CREATE TRIGGER first_2 BEFORE UPDATE ON sale FOR EACH ROW UPDATE first SET b = 9 WHERE id = 2;
CREATE TRIGGER second_1 BEFORE DELETE ON sale FOR EACH ROW UPDATE second SET b = 9 WHERE id = 2;
CREATE TRIGGER second_2 BEFORE DELETE ON sale FOR EACH ROW REPLACE INTO second (id, b) VALUES (1, 9);
-- @stream
SET SESSION binlog_row_image = 'MINIMAL';
BEGIN;
/* update stock */ replace `stock` (id, b) VALUES (5, 9), (1, 9);
INSERT INTO stock (id, b) VALUES (6, 9), (2, 9) ON DUPLICATE KEY UPDATE note = 'again';
UPDATE stock SET id = id, note = REPLACE(note, 'x', 'y') WHERE id = 4;
COMMIT;
REPLACE INTO single (b) VALUES (9);
INSERT INTO sale VALUES (7);
REPLACE INTO watched (id, b) VALUES (1, 9);
UPDATE sale SET n = 1 WHERE n = 0;
DELETE FROM sale WHERE n = 1;
SET SESSION binlog_row_image = 'NOBLOB';
REPLACE INTO stock (id, b) VALUES (7, 9), (3, 9);
INSERT INTO stock (id, b) VALUES (8, 9), (4, 9) ON DUPLICATE KEY UPDATE b = 8;
