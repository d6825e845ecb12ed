-- The log alone gives these tables' foreign keys and collations: the database's default, a table's, and a column's.
CREATE TABLE old (code VARCHAR(9) COLLATE utf8mb4_unicode_ci PRIMARY KEY);
INSERT INTO old VALUES ('ss'), ('kept');
-- @stream
CREATE TABLE usual (code VARCHAR(9) PRIMARY KEY);
CREATE TABLE exact (code VARCHAR(9) PRIMARY KEY) DEFAULT CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE latin (code VARCHAR(9) PRIMARY KEY) CHARSET latin1;
CREATE TABLE child (id INT AUTO_INCREMENT PRIMARY KEY, o VARCHAR(9) COLLATE utf8mb4_unicode_ci, u VARCHAR(9), e VARCHAR(9) CHARSET utf8mb4 BINARY, l VARCHAR(9) CHARSET latin1,
  CONSTRAINT to_old FOREIGN KEY by_old (O) REFERENCES old (CODE) ON UPDATE CASCADE ON DELETE CASCADE,
  FOREIGN KEY (u) REFERENCES usual (code) ON DELETE CASCADE, CONSTRAINT FOREIGN KEY (e) REFERENCES `exact` (`code`) ON DELETE CASCADE,
  FOREIGN KEY (l) REFERENCES latin (code) ON DELETE SET NULL ON UPDATE NO ACTION);
INSERT INTO usual VALUES ('é'), ('kept');
INSERT IGNORE INTO usual VALUES ('é ');
INSERT INTO exact VALUES ('a'), ('A');
INSERT INTO latin VALUES ('y'), ('u');
INSERT IGNORE INTO child (o) VALUES ('ß'), ('SS '), ('KEPT');
INSERT IGNORE INTO child (u) VALUES ('E'), ('é'), ('é '), ('KEPT');
INSERT IGNORE INTO child (e) VALUES ('a'), ('a '), ('A');
INSERT IGNORE INTO child (l) VALUES ('Ü'), ('Y'), ('ú');
DELETE FROM old WHERE code = 'ss';
DELETE FROM usual WHERE code = 'é';
DELETE FROM exact WHERE code = 'a';
DELETE FROM latin WHERE code = 'y';
