-- The server accepts these foreign keys and keeps none: on MyISAM, and in a copy by LIKE. MySQL 8 also ignores one that is written on its column.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
CREATE TABLE myisam_old (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE) ENGINE = MyISAM;
INSERT INTO parent VALUES (1), (2);
INSERT INTO child VALUES (1, 1), (2, 2);
INSERT INTO myisam_old VALUES (1, 1), (2, 2);
-- @stream
CREATE TABLE myisam_new (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE) ENGINE = MyISAM;
CREATE TABLE alike LIKE child;
CREATE TABLE on_column (id INT PRIMARY KEY, p INT REFERENCES parent (id) ON DELETE CASCADE);
INSERT INTO myisam_new VALUES (1, 1), (2, 2);
INSERT INTO alike VALUES (1, 1), (2, 2);
INSERT INTO on_column VALUES (1, 1), (2, 2);
DELETE FROM parent WHERE id = 1;
