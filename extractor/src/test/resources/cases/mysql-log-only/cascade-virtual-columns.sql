-- Virtual columns change with the key that a cascade sets. The catalog describes the first two children, and the log the third.
CREATE TABLE p (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE) CHARSET utf8mb4;
CREATE TABLE keyed (id INT PRIMARY KEY, p INT, n BIGINT UNSIGNED, gone DATETIME,
  orphan BOOL AS (p IS NULL), filled INT AS (COALESCE(p, -1)), live INT AS (IF(gone IS NULL, p, NULL)),
  sum BIGINT AS (p * 3 - id DIV 2 + p % 4), chained BIGINT UNSIGNED AS (IFNULL(n, 5) + filled + 1),
  label VARCHAR(30) AS (CONCAT('p-', IFNULL(p, 'none'), '/', id)),
  grade INT AS (CASE WHEN p >= 20 AND n <> 2 THEN 1 WHEN p <= 10 OR n > 2 THEN NULLIF(p, 10) ELSE 3 END),
  known INT AS (p IS NOT NULL AND n < 3), unrelated VARCHAR(32) AS (HEX(id)), KEY (filled),
  FOREIGN KEY (p) REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE);
CREATE TABLE keyless (code VARCHAR(9), note CHAR(4), joined VARCHAR(20) AS (CONCAT(COALESCE(code, ''), ':', note)),
  FOREIGN KEY (code) REFERENCES p (code) ON DELETE SET NULL ON UPDATE CASCADE) CHARSET utf8mb4;
INSERT INTO p VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');
INSERT INTO keyed (id, p, n, gone) VALUES (1, 1, 1, NULL), (2, 1, NULL, '2020-01-01'), (3, 2, 2, NULL), (4, 2, 3, '2020-01-01'), (5, 2, NULL, NULL), (6, 3, 1, NULL), (7, 4, 1, NULL);
INSERT INTO keyless (code, note) VALUES ('a', 'x'), ('a', 'x'), ('b', 'y '), ('b', NULL), ('c', 'é');
-- @stream
CREATE TABLE later (id INT PRIMARY KEY, `the parent` INT, n INT,
  sum INT GENERATED ALWAYS AS (-`THE parent` + 2 * (n - 1) MOD 3) VIRTUAL, chained INT AS (ISNULL(sum) OR n = 1),
  label CHAR(9) AS (case when `the parent` != 3 then concat("n", N, ' ', `the parent`) end),
  FOREIGN KEY (`the parent`) REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO later (id, `the parent`, n) VALUES (1, 1, 1), (2, 2, -4), (3, 3, NULL), (4, 4, 6);
DELETE FROM p WHERE id = 1;
UPDATE keyed SET n = 7, gone = '2021-01-01' WHERE id = 6;
UPDATE p SET id = 22, code = 'ß🐝' WHERE id = 2;
-- @merge
ALTER TABLE keyed ADD extra INT FIRST;
UPDATE p SET id = 10, code = 'z' WHERE id = 3;
UPDATE p SET id = 3 WHERE id = 4;
