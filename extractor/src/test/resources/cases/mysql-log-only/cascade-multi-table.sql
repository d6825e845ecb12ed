-- One statement changes parents and children, so the log has some of the children's changes and lacks others.
CREATE TABLE parent (id INT PRIMARY KEY, note INT);
CREATE TABLE child (id INT PRIMARY KEY, p INT, note INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE keyless (p INT, note INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO parent VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0);
INSERT INTO child SELECT a.id * 10 + b.id, a.id, 0 FROM parent a, parent b WHERE b.id <= 3;
INSERT INTO keyless SELECT p, id % 2 FROM child;
-- @stream
DELETE c, p FROM child c STRAIGHT_JOIN parent p ON c.p = p.id WHERE c.id = 11;
DELETE k, p FROM keyless k STRAIGHT_JOIN parent p ON k.p = p.id WHERE k.p = 2 AND k.note = 1;
DELETE p FROM parent p JOIN child c ON c.p = p.id WHERE c.id = 31;
UPDATE child c STRAIGHT_JOIN parent p ON c.p = p.id SET c.note = 1, p.id = 14 WHERE c.id = 41;
DELETE IGNORE p, c FROM parent p STRAIGHT_JOIN child c ON c.p = p.id WHERE p.id = 5 AND c.id < 53;
