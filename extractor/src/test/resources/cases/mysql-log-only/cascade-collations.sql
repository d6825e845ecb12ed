-- Each column has a collation of its own, and the server decides which of the same words match a parent in it.
CREATE TABLE word (id INT AUTO_INCREMENT PRIMARY KEY, w VARCHAR(9)) COLLATE utf8mb4_bin;
CREATE TABLE parent (id INT AUTO_INCREMENT PRIMARY KEY, fate CHAR(1),
  ai_ci VARCHAR(9) COLLATE utf8mb4_0900_ai_ci UNIQUE,
  as_cs VARCHAR(9) COLLATE utf8mb4_0900_as_cs UNIQUE,
  bin VARCHAR(9) COLLATE utf8mb4_bin UNIQUE,
  nopad_bin VARCHAR(9) COLLATE utf8mb4_0900_bin UNIQUE,
  unicode VARCHAR(9) COLLATE utf8mb4_unicode_ci UNIQUE,
  general VARCHAR(9) COLLATE utf8mb3_general_ci UNIQUE,
  swedish VARCHAR(9) COLLATE latin1_swedish_ci UNIQUE,
  german VARCHAR(9) COLLATE latin1_german2_ci UNIQUE,
  czech VARCHAR(9) COLLATE utf8mb4_czech_ci UNIQUE,
  danish VARCHAR(9) COLLATE utf8mb4_danish_ci UNIQUE,
  turkish VARCHAR(9) COLLATE utf8mb4_turkish_ci UNIQUE,
  wide VARCHAR(9) COLLATE utf16_general_ci UNIQUE,
  note INT);
CREATE TABLE child (id INT AUTO_INCREMENT PRIMARY KEY,
  ai_ci VARCHAR(9) COLLATE utf8mb4_0900_ai_ci,
  as_cs VARCHAR(9) COLLATE utf8mb4_0900_as_cs,
  bin VARCHAR(9) COLLATE utf8mb4_bin,
  nopad_bin VARCHAR(9) COLLATE utf8mb4_0900_bin,
  unicode VARCHAR(9) COLLATE utf8mb4_unicode_ci,
  general VARCHAR(9) COLLATE utf8mb3_general_ci,
  swedish VARCHAR(9) COLLATE latin1_swedish_ci,
  german VARCHAR(9) COLLATE latin1_german2_ci,
  czech VARCHAR(9) COLLATE utf8mb4_czech_ci,
  danish VARCHAR(9) COLLATE utf8mb4_danish_ci,
  turkish VARCHAR(9) COLLATE utf8mb4_turkish_ci,
  wide VARCHAR(9) COLLATE utf16_general_ci,
  FOREIGN KEY (ai_ci) REFERENCES parent (ai_ci) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (as_cs) REFERENCES parent (as_cs) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (bin) REFERENCES parent (bin) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (nopad_bin) REFERENCES parent (nopad_bin) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (unicode) REFERENCES parent (unicode) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (general) REFERENCES parent (general) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (swedish) REFERENCES parent (swedish) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (german) REFERENCES parent (german) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (czech) REFERENCES parent (czech) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (danish) REFERENCES parent (danish) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (turkish) REFERENCES parent (turkish) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (wide) REFERENCES parent (wide) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO word (w) VALUES ('a'), ('A'), ('á'), (CONCAT('a', _utf8mb4 x'CC81')), ('a '), ('a  '), ('a\t'), ('a\0'), ('ä'), ('ae'), ('æ'), ('aa'), ('AA'), ('Aa'), ('aA'), ('å'), ('Å'),
  ('ss'), ('ß'), ('s'), ('ch'), ('CH'), ('Ch'), ('cH'), ('c'), ('č'), ('y'), ('ü'), ('u'), ('i'), ('I'), ('ı'), ('İ'), (''), (' '), ('🐝'), ('🐞'), (CONCAT('a', _utf8mb4 x'C2A0'));
INSERT IGNORE INTO parent (fate, ai_ci) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (ai_ci) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, as_cs) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (as_cs) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, bin) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (bin) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, nopad_bin) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (nopad_bin) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, unicode) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (unicode) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, general) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (general) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, swedish) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (swedish) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, german) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (german) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, czech) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (czech) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, danish) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (danish) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, turkish) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (turkish) SELECT w FROM word;
INSERT IGNORE INTO parent (fate, wide) SELECT ELT(1 + id % 3, 'k', 'd', 'u'), w FROM word ORDER BY id; INSERT IGNORE INTO child (wide) SELECT w FROM word;
-- @stream
INSERT IGNORE INTO child (ai_ci) SELECT w FROM word;
INSERT IGNORE INTO child (as_cs) SELECT w FROM word;
INSERT IGNORE INTO child (bin) SELECT w FROM word;
INSERT IGNORE INTO child (nopad_bin) SELECT w FROM word;
INSERT IGNORE INTO child (unicode) SELECT w FROM word;
INSERT IGNORE INTO child (general) SELECT w FROM word;
INSERT IGNORE INTO child (swedish) SELECT w FROM word;
INSERT IGNORE INTO child (german) SELECT w FROM word;
INSERT IGNORE INTO child (czech) SELECT w FROM word;
INSERT IGNORE INTO child (danish) SELECT w FROM word;
INSERT IGNORE INTO child (turkish) SELECT w FROM word;
INSERT IGNORE INTO child (wide) SELECT w FROM word;
DELETE FROM parent WHERE fate = 'd';
UPDATE parent SET ai_ci = CONCAT('Ü', id) WHERE fate = 'u' AND ai_ci IS NOT NULL;
UPDATE parent SET as_cs = CONCAT('Ü', id) WHERE fate = 'u' AND as_cs IS NOT NULL;
UPDATE parent SET bin = CONCAT('Ü', id) WHERE fate = 'u' AND bin IS NOT NULL;
UPDATE parent SET nopad_bin = CONCAT('Ü', id) WHERE fate = 'u' AND nopad_bin IS NOT NULL;
UPDATE parent SET unicode = CONCAT('Ü', id) WHERE fate = 'u' AND unicode IS NOT NULL;
UPDATE parent SET general = CONCAT('Ü', id) WHERE fate = 'u' AND general IS NOT NULL;
UPDATE parent SET swedish = CONCAT('Ü', id) WHERE fate = 'u' AND swedish IS NOT NULL;
UPDATE parent SET german = CONCAT('Ü', id) WHERE fate = 'u' AND german IS NOT NULL;
UPDATE parent SET czech = CONCAT('Ü', id) WHERE fate = 'u' AND czech IS NOT NULL;
UPDATE parent SET danish = CONCAT('Ü', id) WHERE fate = 'u' AND danish IS NOT NULL;
UPDATE parent SET turkish = CONCAT('Ü', id) WHERE fate = 'u' AND turkish IS NOT NULL;
UPDATE parent SET wide = CONCAT('Ü', id) WHERE fate = 'u' AND wide IS NOT NULL;
