-- Keys of each type match by value, at the ends of their ranges too. Each parent row has one of them.
CREATE TABLE parent (id INT PRIMARY KEY,
  big BIGINT UNSIGNED UNIQUE,
  tiny TINYINT UNIQUE,
  bin BINARY(3) UNIQUE,
  vbin VARBINARY(3) UNIQUE,
  price DECIMAL(8, 2) UNIQUE,
  huge DECIMAL(65, 30) UNIQUE,
  ratio DOUBLE UNIQUE,
  small FLOAT UNIQUE,
  day DATE UNIQUE,
  at DATETIME(6) UNIQUE,
  instant TIMESTAMP(3) NULL UNIQUE,
  span TIME(1) UNIQUE,
  yr YEAR UNIQUE,
  bits BIT(9) UNIQUE,
  label ENUM('a', 'é', '', 'z') UNIQUE,
  labels SET('a', 'b') UNIQUE,
  note INT);
CREATE TABLE child (id INT PRIMARY KEY,
  big BIGINT UNSIGNED,
  tiny TINYINT,
  bin BINARY(3),
  vbin VARBINARY(3),
  price DECIMAL(8, 2),
  huge DECIMAL(65, 30),
  ratio DOUBLE,
  small FLOAT,
  day DATE,
  at DATETIME(6),
  instant TIMESTAMP(3) NULL,
  span TIME(1),
  yr YEAR,
  bits BIT(9),
  label ENUM('a', 'é', '', 'z'),
  labels SET('a', 'b'),
  FOREIGN KEY (big) REFERENCES parent (big) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (tiny) REFERENCES parent (tiny) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (bin) REFERENCES parent (bin) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (vbin) REFERENCES parent (vbin) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (price) REFERENCES parent (price) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (huge) REFERENCES parent (huge) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (ratio) REFERENCES parent (ratio) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (small) REFERENCES parent (small) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (day) REFERENCES parent (day) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (at) REFERENCES parent (at) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (instant) REFERENCES parent (instant) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (span) REFERENCES parent (span) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (yr) REFERENCES parent (yr) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (bits) REFERENCES parent (bits) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (label) REFERENCES parent (label) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (labels) REFERENCES parent (labels) ON DELETE CASCADE ON UPDATE CASCADE);
SET sql_mode = '';
INSERT INTO parent (id, big) VALUES (11, 18446744073709551615), (12, 9223372036854775808), (13, 18446744073709551614);
INSERT INTO parent (id, tiny) VALUES (21, -128), (22, 0), (23, 127);
INSERT INTO parent (id, bin) VALUES (31, x'61'), (32, x'41'), (33, x'6120');
INSERT INTO parent (id, vbin) VALUES (41, ''), (42, x'00'), (43, x'5C0A');
INSERT INTO parent (id, price) VALUES (51, 1.5), (52, -0.01), (53, 15);
INSERT INTO parent (id, huge) VALUES (61, 1.000000000000000000000000000001), (62, 1), (63, 1.000000000000000000000000000002);
INSERT INTO parent (id, ratio) VALUES (71, 0.1), (72, 1e300), (73, 0.10000000000000002);
INSERT INTO parent (id, small) VALUES (81, 0.1), (82, 16777216), (83, 0.3);
INSERT INTO parent (id, day) VALUES (91, '0000-00-00'), (92, '1582-10-10'), (93, '2024-02-00');
INSERT INTO parent (id, at) VALUES (101, '2024-03-10 02:30:00.000001'), (102, '0000-00-00'), (103, '2024-03-10 02:30:00');
INSERT INTO parent (id, instant) VALUES (111, '2024-03-10 02:30:00.5'), (112, '2038-01-01'), (113, '2024-03-10 02:30:00');
INSERT INTO parent (id, span) VALUES (121, '-838:59:59'), (122, '00:00:00'), (123, '838:59:59');
INSERT INTO parent (id, yr) VALUES (131, 0), (132, 2155), (133, 2000);
INSERT INTO parent (id, bits) VALUES (141, 256), (142, 0), (143, 1);
INSERT INTO parent (id, label) VALUES (151, 'é'), (152, ''), (153, 'a');
INSERT INTO parent (id, labels) VALUES (161, 'a,b'), (162, ''), (163, 'a');
INSERT INTO child SELECT id, big, tiny, bin, vbin, price, huge, ratio, small, day, at, instant, span, yr, bits, label, labels FROM parent;
-- @stream
SET sql_mode = '';
INSERT INTO child SELECT id + 1000, big, tiny, bin, vbin, price, huge, ratio, small, day, at, instant, span, yr, bits, label, labels FROM parent;
DELETE FROM parent WHERE id % 10 = 1;
UPDATE parent SET big = 0 WHERE id = 12;
UPDATE parent SET tiny = -1 WHERE id = 22;
UPDATE parent SET bin = x'0001FF' WHERE id = 32;
UPDATE parent SET vbin = x'0000' WHERE id = 42;
UPDATE parent SET price = 0 WHERE id = 52;
UPDATE parent SET huge = -99999999999999999999999999999999999 WHERE id = 62;
UPDATE parent SET ratio = -2.5 WHERE id = 72;
UPDATE parent SET small = 1e-10 WHERE id = 82;
UPDATE parent SET day = '0001-01-01' WHERE id = 92;
UPDATE parent SET at = '9999-12-31 23:59:59.999999' WHERE id = 102;
UPDATE parent SET instant = '1971-01-01' WHERE id = 112;
UPDATE parent SET span = '-00:00:00.5' WHERE id = 122;
UPDATE parent SET yr = 1901 WHERE id = 132;
UPDATE parent SET bits = 511 WHERE id = 142;
UPDATE parent SET label = 'z' WHERE id = 152;
UPDATE parent SET labels = 'b' WHERE id = 162;
