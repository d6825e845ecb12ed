INSERT INTO customers VALUES (4, 'Graz', 'private-4@example.com', 'private still');
DELETE FROM items WHERE id = 5;
INSERT INTO tally VALUES ('x');
SET binlog_row_image = MINIMAL;
UPDATE items SET title = 'gear' WHERE id = 4;
