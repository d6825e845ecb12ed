-- A new column whose values are worked out row by row, or by the clock, ends with the source's values.
-- @recopied by_counter by_row renumbered
CREATE TABLE by_clock (id INT PRIMARY KEY);
CREATE TABLE by_row (id INT PRIMARY KEY);
CREATE TABLE by_counter (id INT PRIMARY KEY);
CREATE TABLE renumbered (id INT PRIMARY KEY);
INSERT INTO by_clock VALUES (0), (7);
INSERT INTO by_row VALUES (0), (7);
INSERT INTO by_counter VALUES (0), (7);
INSERT INTO renumbered VALUES (0), (7);
-- @stream
ALTER TABLE by_clock ADD seen DATETIME(6) DEFAULT CURRENT_TIMESTAMP(6);
ALTER TABLE by_row ADD twice INT DEFAULT (id * 2);
ALTER TABLE by_counter ADD n INT AUTO_INCREMENT UNIQUE;
ALTER TABLE renumbered MODIFY id INT AUTO_INCREMENT;
