-- Rows that a merge wrote, rows staged since and a column added after both read as one table.
CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(6,2));
INSERT INTO t VALUES (1, 1), (2, 2.5), (3, NULL);
-- @stream
UPDATE t SET price = 10 WHERE id = 1;
-- @merge
INSERT INTO t VALUES (4, 4);
-- @sync
ALTER TABLE t ADD label VARCHAR(10) DEFAULT 'old';
INSERT INTO t VALUES (5, 5, NULL);
-- @query SELECT label, count(*), sum(price) FROM {t} WHERE price > 2 GROUP BY label
