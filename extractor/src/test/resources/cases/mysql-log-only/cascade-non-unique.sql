-- A referenced key may be neither primary nor unique. The children go with the first parent that has their value.
/*!80400 SET restrict_fk_on_non_standard_key = OFF */;
CREATE TABLE price (sku INT, day INT, kind INT, PRIMARY KEY (sku, day), KEY (kind));
CREATE TABLE keyless (kind INT, KEY (kind), FOREIGN KEY (kind) REFERENCES price (kind) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE offer (id INT PRIMARY KEY, sku INT, kind INT,
  FOREIGN KEY (sku) REFERENCES price (sku) ON DELETE CASCADE ON UPDATE CASCADE, FOREIGN KEY (kind) REFERENCES keyless (kind) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO price VALUES (1, 1, 10), (1, 2, 10), (2, 1, 20), (2, 2, 20), (3, 1, 30), (3, 2, 30), (4, 1, 40);
INSERT INTO keyless SELECT kind FROM price;
INSERT INTO offer VALUES (1, 1, NULL), (2, 2, NULL), (3, 3, NULL), (4, 4, 10), (5, 4, 20), (6, 4, 30), (7, 4, 40);
-- @stream
DELETE FROM price WHERE sku = 1 AND day = 1;
UPDATE price SET sku = 9, kind = 90 WHERE sku = 2 AND day = 2;
UPDATE price SET day = 5 WHERE sku = 3 AND day = 1;
UPDATE price SET kind = 30 + day WHERE sku = 3 ORDER BY day;
