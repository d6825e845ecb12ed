-- A change that touches only certain values costs a copy only if a row has such a value.
-- @recopied filled stamped
CREATE TABLE filled (id INT PRIMARY KEY, n INT);
CREATE TABLE stamped (id INT PRIMARY KEY, at TIMESTAMP NULL);
CREATE TABLE untouched (id INT PRIMARY KEY, n INT, at TIMESTAMP NULL, role ENUM('admin', 'guest', 'user'));
INSERT INTO filled VALUES (1, NULL), (2, 5);
INSERT INTO stamped VALUES (1, NULL);
INSERT INTO untouched VALUES (1, NULL, '2020-01-01', 'guest'), (-2, 5, '2020-01-02', NULL);
-- @stream
UPDATE untouched SET n = 0, role = 'user' WHERE id = 1;
ALTER TABLE untouched MODIFY role ENUM('user', 'admin'), MODIFY at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP;
SET sql_mode = '';
ALTER TABLE untouched MODIFY n INT NOT NULL, MODIFY id INT AUTO_INCREMENT;
ALTER TABLE filled MODIFY n INT NOT NULL;
ALTER TABLE stamped MODIFY at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP;
