-- REPLACE deletes each row that it collides with, even an equal one. ON DUPLICATE KEY UPDATE only updates.
CREATE TABLE parent (id INT PRIMARY KEY, code INT UNIQUE, note INT);
CREATE TABLE by_id (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE by_code (id INT PRIMARY KEY, code INT, FOREIGN KEY (code) REFERENCES parent (code) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO parent VALUES (1, 10, 0), (2, 20, 0), (3, 30, 0), (4, 40, 0), (5, 50, 0), (6, 60, 0), (7, 70, 0), (8, 80, 0), (9, 90, 0);
INSERT INTO by_id SELECT id, id FROM parent;
INSERT INTO by_code SELECT id, code FROM parent;
-- @stream
REPLACE INTO parent VALUES (1, 10, 0);
REPLACE INTO parent VALUES (2, 30, 1);
REPLACE INTO parent VALUES (14, 40, 1), (15, 150, 1);
INSERT INTO parent VALUES (5, 50, 1) ON DUPLICATE KEY UPDATE note = 1;
INSERT INTO parent VALUES (6, 0, 1), (16, 160, 1) ON DUPLICATE KEY UPDATE code = 61;
INSERT INTO parent VALUES (0, 70, 1) ON DUPLICATE KEY UPDATE id = 17;
REPLACE INTO by_id VALUES (8, 15);
DELETE FROM parent WHERE id = 8;
