-- Where one key sets to NULL what another finds rows by, the primary key's foreign keys come first, and then the names decide.
CREATE TABLE top (id INT PRIMARY KEY, code INT UNIQUE);
CREATE TABLE item (id INT PRIMARY KEY, top INT, code INT, UNIQUE (top, id), UNIQUE (code),
  CONSTRAINT order_k10 FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE,
  CONSTRAINT order_k2 FOREIGN KEY (code) REFERENCES top (id) ON DELETE SET NULL);
CREATE TABLE pair (id INT PRIMARY KEY, nulled INT, deleted INT, by_index INT, top INT, item INT, code INT,
  CONSTRAINT order_a2 FOREIGN KEY (nulled) REFERENCES top (id) ON DELETE CASCADE,
  CONSTRAINT order_a10 FOREIGN KEY (nulled) REFERENCES top (id) ON DELETE SET NULL,
  CONSTRAINT order_b FOREIGN KEY (deleted) REFERENCES top (id) ON DELETE SET NULL,
  CONSTRAINT order_C FOREIGN KEY (deleted) REFERENCES top (id) ON DELETE CASCADE,
  CONSTRAINT order_d FOREIGN KEY (by_index) REFERENCES top (code) ON DELETE CASCADE,
  CONSTRAINT order_e FOREIGN KEY (by_index) REFERENCES top (id) ON DELETE SET NULL,
  CONSTRAINT order_z FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE,
  CONSTRAINT order_y FOREIGN KEY (top, item) REFERENCES item (top, id) ON DELETE SET NULL,
  CONSTRAINT order_x FOREIGN KEY (code) REFERENCES item (code) ON DELETE CASCADE);
INSERT INTO top VALUES (1, 1), (2, 2), (3, 3);
INSERT INTO item VALUES (1, 1, 1), (2, 1, NULL), (3, 2, 2), (4, 3, 3);
INSERT INTO pair (id, nulled) SELECT id, id FROM top;
INSERT INTO pair (id, deleted) SELECT 10 + id, id FROM top;
INSERT INTO pair (id, by_index) SELECT 20 + id, id FROM top;
INSERT INTO pair (id, top, item) SELECT 30 + id, top, id FROM item;
INSERT INTO pair (id, top) SELECT 40 + id, id FROM top;
INSERT INTO pair (id, code) SELECT 50 + id, code FROM item;
-- @stream
DELETE FROM top WHERE id = 1;
ALTER TABLE pair DROP FOREIGN KEY order_z;
ALTER TABLE pair ADD CONSTRAINT order_f FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE;
SET binlog_row_image = MINIMAL;
DELETE FROM top WHERE id = 2;
