-- Rows that move between a partition and a table, or fall out of a list, do so in the copy too.
-- @recopied archive bin
CREATE TABLE bin (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN MAXVALUE);
CREATE TABLE archive (id INT PRIMARY KEY);
CREATE TABLE colours (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION warm VALUES IN (1, 2), PARTITION cold VALUES IN (3));
INSERT INTO bin VALUES (1), (11);
INSERT INTO archive VALUES (2), (3);
INSERT INTO colours VALUES (1), (2), (3);
-- @stream
ALTER TABLE bin EXCHANGE PARTITION low WITH TABLE archive;
ALTER TABLE colours REORGANIZE PARTITION warm INTO (PARTITION warm VALUES IN (1));
