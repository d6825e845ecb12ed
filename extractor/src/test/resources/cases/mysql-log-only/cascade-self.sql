-- Rows of one table cascade to each other: down a long chain, to themselves, and to rows that the same statement names.
CREATE TABLE node (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES node (id) ON DELETE CASCADE);
CREATE TABLE staff (id INT PRIMARY KEY, boss INT, mentor INT, pay INT,
  FOREIGN KEY (boss) REFERENCES staff (id) ON DELETE SET NULL, FOREIGN KEY (mentor) REFERENCES staff (id) ON DELETE SET NULL);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (5, 4), (6, 5), (7, 6), (8, 7), (9, 8), (10, 9), (11, 10), (12, 11), (13, 12), (14, 13), (15, 14);
INSERT INTO node VALUES (20, 20), (21, 20), (30, NULL), (31, 30), (32, 31), (33, 32), (40, NULL), (41, 40), (42, 41), (50, NULL), (51, 50);
INSERT INTO staff VALUES (1, 1, NULL, 10), (2, 1, 1, 20), (3, 2, 1, 30), (4, 3, 2, 40), (5, 4, 3, 50), (6, 5, 4, 60), (7, 5, 5, 70);
-- @stream
DELETE FROM node WHERE id = 1;
DELETE FROM node WHERE id = 20;
DELETE FROM node WHERE id IN (30, 32);
DELETE FROM node WHERE id IN (40, 41) ORDER BY id DESC;
DELETE FROM staff WHERE id = 1;
DELETE FROM staff WHERE id IN (3, 4);
