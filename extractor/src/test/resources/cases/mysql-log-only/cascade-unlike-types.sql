-- A child's column may be longer than its parent's. An ENUM matches by its number, whatever its labels are.
CREATE TABLE parent (id INT PRIMARY KEY, b BINARY(2) UNIQUE, v VARBINARY(4) UNIQUE, e ENUM('a', 'b', 'c', 'd') UNIQUE);
CREATE TABLE child (id INT PRIMARY KEY, b VARBINARY(4), v VARBINARY(9), e ENUM('d', 'c', 'b', 'a'),
  FOREIGN KEY (b) REFERENCES parent (b) ON DELETE SET NULL ON UPDATE CASCADE,
  FOREIGN KEY (v) REFERENCES parent (v) ON DELETE SET NULL ON UPDATE CASCADE,
  FOREIGN KEY (e) REFERENCES parent (e) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO parent VALUES (1, x'01', x'01', 1), (2, x'02', x'0100', 2), (3, x'03', x'0120', 3);
INSERT INTO child SELECT id, b, v, e + 0 FROM parent;
-- @stream
DELETE FROM parent WHERE id = 1;
UPDATE parent SET b = x'04', v = '', e = 4 WHERE id = 2;
