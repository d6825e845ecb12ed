-- In place of the other sixth step: cascades reach rows that the old release stored, some of them as partial lines.
CREATE TABLE stocks (id INT PRIMARY KEY);
INSERT INTO stocks VALUES (4), (5);
ALTER TABLE items ADD FOREIGN KEY (stock) REFERENCES stocks (id) ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE tally ADD stock INT DEFAULT 5, ADD FOREIGN KEY (stock) REFERENCES stocks (id) ON DELETE CASCADE ON UPDATE CASCADE;
UPDATE tally SET stock = 4 WHERE word = 'late';
DELETE FROM stocks WHERE id = 4;
UPDATE stocks SET id = 6 WHERE id = 5;
