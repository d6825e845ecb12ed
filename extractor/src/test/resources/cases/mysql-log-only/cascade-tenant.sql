-- Foreign keys share a tenant's column, which is also part of each primary key.
CREATE TABLE tenant (t INT PRIMARY KEY);
CREATE TABLE person (t INT, id INT, PRIMARY KEY (t, id), FOREIGN KEY (t) REFERENCES tenant (t) ON DELETE CASCADE);
CREATE TABLE task (t INT, id INT, owner INT, reviewer INT, PRIMARY KEY (t, id), FOREIGN KEY (t) REFERENCES tenant (t) ON DELETE CASCADE,
  FOREIGN KEY (t, owner) REFERENCES person (t, id) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (t, reviewer) REFERENCES person (t, id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO tenant VALUES (1), (2), (3);
INSERT INTO person SELECT a.t, b.t FROM tenant a, tenant b;
INSERT INTO task SELECT t, id, id, NULL FROM person UNION ALL SELECT t, id + 10, id, 3 FROM person UNION ALL SELECT t, 20, NULL, NULL FROM tenant;
-- @stream
DELETE FROM tenant WHERE t = 1;
DELETE FROM person WHERE t = 2 AND id = 3;
UPDATE person SET id = 8 WHERE t = 3 AND id = 3;
