-- The old release never reads these.
INSERT INTO items (id, title) VALUES (6, 'fan');
DELETE FROM tally WHERE word = 'y';
