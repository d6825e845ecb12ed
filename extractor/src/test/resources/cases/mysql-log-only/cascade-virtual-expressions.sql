-- The server computes any virtual column, with the exact types of its inputs and of its result.
CREATE TABLE p (id INT PRIMARY KEY);
CREATE TABLE typed (id INT PRIMARY KEY, p INT, size ENUM('s', 'm', 'l'), flags SET('a', 'b'), price DECIMAL(8, 3), weight FLOAT, bits BIT(9),
  born YEAR, at TIMESTAMP(3) NULL, day DATE, span TIME(1), raw BINARY(3), latin CHAR(4) CHARSET latin1, doc JSON, place POINT, huge BIGINT UNSIGNED,
  digest CHAR(64) AS (SHA2(p, 256)),
  labels VARCHAR(20) AS (CONCAT_WS('/', p + size, p + flags, size, flags)),
  numbers VARCHAR(99) AS (CONCAT_WS('/', p * price, weight * p, bits + p, born, huge - p)),
  times VARCHAR(99) AS (CONCAT_WS('/', day + INTERVAL p DAY, span, at + INTERVAL p SECOND)),
  bytes VARBINARY(20) AS (CONCAT(raw, HEX(latin), p)),
  picked VARCHAR(20) AS (JSON_UNQUOTE(JSON_EXTRACT(doc, CONCAT('$.k', p)))),
  wrapped /*!80000 JSON */ /*M! TEXT */ AS (JSON_OBJECT('p', p, 'x', ST_X(place))),
  quoted TEXT AS (CONCAT('it''s "é" \\ `#1` ?', p, latin = 'E')),
  clipped TINYINT AS (p * 10), cut VARCHAR(2) AS (CONCAT('p', p)), rounded DECIMAL(4, 1) AS (p / 3), third FLOAT AS (p / 3e0),
  due DATE AS (day + INTERVAL p * 12 HOUR), state ENUM('orphan', 'owned') AS (IF(p IS NULL, 'orphan', 'owned')),
  chained VARCHAR(80) AS (CONCAT(UPPER(digest), state + 0, cut)), kept INT AS (id + 1) STORED,
  FOREIGN KEY (p) REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE) CHARSET utf8mb4;
SET sql_mode = '';
INSERT INTO p VALUES (1), (2), (3), (4);
INSERT INTO typed (id, p, size, flags, price, weight, bits, born, at, day, span, raw, latin, doc, place, huge) VALUES
  (1, 1, 'm', 'a,b', 1.5, 1.1, 300, 2001, '2024-03-10 02:30:00.120', '2024-02-28', '-838:00:00.5', x'ff00', 'é', '{"k1": "one", "k25": [2.5]}', POINT(1.5, 2), 18446744073709551615),
  (2, 2, 'l', '', -0.001, -3e10, 0, 1901, '1971-01-01', '1000-01-01', '00:00:00', '', 'e ', '{"k2": "é", "k25": {"a": 1}}', POINT(0, 0), 99);
INSERT INTO typed (id, p) VALUES (3, 2), (4, 3);
-- @stream
SET sql_mode = '';
CREATE TABLE later (p INT, day DATE, word VARCHAR(9), size ENUM('s', 'm'),
  label VARCHAR(40) AS (concat_ws("-", CAST(P AS CHAR), word, size, day + interval p day)), sorted INT AS (CONCAT('ch', p) > 'd'),
  FOREIGN KEY (p) REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE) COLLATE utf8mb4_czech_ci;
INSERT INTO later (p, day, word, size) VALUES (1, '2020-01-31', 'ß🐝', 'm'), (2, NULL, '', 's'), (2, NULL, '', 's');
INSERT INTO typed (id, p, price) WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 300) SELECT i, 4, i FROM n;
DELETE FROM p WHERE id = 1;
UPDATE p SET id = 25 WHERE id = 2;
-- @merge
UPDATE p SET id = 7 WHERE id = 4;
DELETE FROM p WHERE id = 3;
