-- The target is down while these are staged.
INSERT INTO tally VALUES ('late');
INSERT INTO tally VALUES ('later');
UPDATE customers SET email = 'private-2@example.com' WHERE id = 2;
SET binlog_row_image = MINIMAL;
UPDATE items SET price = NULL WHERE id = 1;
