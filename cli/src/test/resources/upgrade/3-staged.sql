UPDATE items SET price = 30 WHERE id = 3;
ALTER TABLE items ADD stock INT DEFAULT 5, RENAME COLUMN name TO title;
ALTER TABLE customers RENAME COLUMN notes TO remarks;
INSERT INTO customers VALUES (3, 'Pune', 'private-3@example.com', 'private remark');
DELETE FROM tally WHERE word = 'x' LIMIT 1;
DROP TABLE gone;
SET binlog_row_image = MINIMAL;
UPDATE items SET stock = 4 WHERE id = 4;
