-- Under NO PAD, whether a CHAR's padding counts depends on which side has it. A child may pass its insert's check and yet be missed by the cascade.
CREATE TABLE parent (id INT PRIMARY KEY, fixed CHAR(4) UNIQUE, loose VARCHAR(8) UNIQUE) COLLATE utf8mb4_0900_ai_ci;
CREATE TABLE child (id INT AUTO_INCREMENT PRIMARY KEY, word VARCHAR(8), fixed_of_loose CHAR(4), loose_of_fixed VARCHAR(8), longer_of_fixed CHAR(6),
  FOREIGN KEY (fixed_of_loose) REFERENCES parent (loose) ON DELETE SET NULL,
  FOREIGN KEY (loose_of_fixed) REFERENCES parent (fixed) ON DELETE SET NULL,
  FOREIGN KEY (longer_of_fixed) REFERENCES parent (fixed) ON DELETE SET NULL) COLLATE utf8mb4_0900_ai_ci;
INSERT INTO parent VALUES (1, 'u', 'u'), (2, 'éé', 'é'), (3, 'full', 'full'), (4, 'p', 'p  '), (5, 'q', 'q '), (6, '', ''), (7, 'r', 'rené');
SET foreign_key_checks = 0;
INSERT INTO child (word) VALUES ('u'), ('U '), ('u   '), ('e'), ('é'), ('éé'), ('ÉÉ '), ('FULL'), ('full '), ('p'), ('q'), ('ú'), ('RENE'), ('rené'), (''), ('    ');
UPDATE child SET fixed_of_loose = word, loose_of_fixed = word, longer_of_fixed = word;
-- @stream
DELETE FROM parent;
