-- In the log, this parent has the columns of a system-versioned table.
CREATE TABLE p (id INT NOT NULL, made TIMESTAMP(6) NOT NULL DEFAULT '2020-01-01', seen TIMESTAMP(6) NOT NULL DEFAULT '2020-01-02', PRIMARY KEY (id, made), UNIQUE (id));
CREATE TABLE c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
INSERT INTO p (id) VALUES (1), (2);
INSERT INTO c VALUES (1, 1), (2, 2);
-- @stream
UPDATE p SET seen = '2021-01-01';
DELETE FROM p WHERE id = 1;
