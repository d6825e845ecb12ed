-- InnoDB compares a CHAR with its padding, which counts under NO PAD, and hands it on to a VARCHAR. Grandchildren see the result.
CREATE TABLE fixed (id INT PRIMARY KEY, pad CHAR(4) COLLATE utf8mb4_general_ci UNIQUE, nopad CHAR(4) COLLATE utf8mb4_0900_ai_ci UNIQUE, latin CHAR(4) CHARSET latin1 UNIQUE);
CREATE TABLE loose (id INT PRIMARY KEY, pad VARCHAR(8) COLLATE utf8mb4_general_ci UNIQUE, nopad VARCHAR(8) COLLATE utf8mb4_0900_ai_ci UNIQUE, latin VARCHAR(8) CHARSET latin1 UNIQUE,
  FOREIGN KEY (pad) REFERENCES fixed (pad) ON DELETE SET NULL ON UPDATE CASCADE,
  FOREIGN KEY (nopad) REFERENCES fixed (nopad) ON DELETE SET NULL ON UPDATE CASCADE,
  FOREIGN KEY (latin) REFERENCES fixed (latin) ON DELETE SET NULL ON UPDATE CASCADE);
CREATE TABLE fixed_again (id INT AUTO_INCREMENT PRIMARY KEY, pad CHAR(6) COLLATE utf8mb4_general_ci, nopad CHAR(4) COLLATE utf8mb4_0900_ai_ci, latin CHAR(6) CHARSET latin1,
  FOREIGN KEY (pad) REFERENCES loose (pad) ON UPDATE CASCADE,
  FOREIGN KEY (nopad) REFERENCES loose (nopad) ON UPDATE CASCADE,
  FOREIGN KEY (latin) REFERENCES loose (latin) ON UPDATE CASCADE);
INSERT INTO fixed VALUES (1, 'ab', 'ab', 'ab'), (2, 'cd', 'cd', 'cd'), (3, 'é', 'é', 'é'), (4, 'full', 'full', 'full'), (5, 'kept', 'kept', 'kept');
INSERT INTO loose (id, pad, latin) VALUES (1, 'AB ', 'AB '), (2, 'cd', 'cd'), (3, 'E', 'É'), (4, 'FULL  ', 'FULL  '), (5, 'kept', 'kept');
INSERT IGNORE INTO loose (id, nopad) VALUES (11, 'ab'), (12, 'AB  '), (13, 'cd'), (14, 'cd  '), (15, 'é'), (16, 'é  '), (17, 'é   '), (18, 'FULL'), (19, 'kept');
INSERT IGNORE INTO fixed_again (pad, latin) SELECT pad, latin FROM fixed;
INSERT IGNORE INTO fixed_again (nopad) SELECT nopad FROM fixed WHERE id > 3;
-- @stream
DELETE FROM fixed WHERE id = 1;
UPDATE fixed SET pad = 'x', nopad = 'x', latin = 'x' WHERE id = 2;
UPDATE fixed SET pad = 'ü', nopad = 'ü', latin = 'ü' WHERE id = 3;
UPDATE fixed SET pad = 'w', nopad = 'w', latin = 'w' WHERE id = 4;
UPDATE fixed SET pad = 'z', latin = 'z' WHERE id = 4;
