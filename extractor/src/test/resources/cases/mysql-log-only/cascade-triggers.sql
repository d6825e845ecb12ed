-- A parent's triggers write children before and after its cascade. The cascade fires none of the child's triggers.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, note INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, what VARCHAR(20));
INSERT INTO parent VALUES (1), (2), (3), (4), (9);
INSERT INTO child SELECT a.id * 10 + b.id, a.id, 0 FROM parent a, parent b WHERE b.id <= 2;
CREATE TRIGGER rescue BEFORE DELETE ON parent FOR EACH ROW UPDATE child SET p = 9 WHERE id = OLD.id * 10 + 1;
CREATE TRIGGER reuse AFTER DELETE ON parent FOR EACH ROW INSERT INTO child VALUES (OLD.id * 10 + 2, 9, 1);
CREATE TRIGGER early BEFORE UPDATE ON parent FOR EACH ROW INSERT INTO child VALUES (OLD.id * 10 + 5, OLD.id, 2);
CREATE TRIGGER late AFTER UPDATE ON parent FOR EACH ROW UPDATE child SET note = note + 10 WHERE p = NEW.id AND id % 10 = 1;
CREATE TRIGGER unfired AFTER DELETE ON child FOR EACH ROW INSERT INTO audit (what) VALUES (CONCAT('deleted ', OLD.id));
-- @stream
DELETE FROM parent WHERE id IN (1, 2);
UPDATE parent SET id = id + 10 WHERE id IN (3, 4);
DELETE FROM child WHERE id = 91;
