-- The customers do not change, so they keep the part that the copy wrote.
UPDATE items SET name = 'AWL' WHERE id = 1;
DELETE FROM items WHERE id = 2;
INSERT INTO tally VALUES ('x'), (NULL);
