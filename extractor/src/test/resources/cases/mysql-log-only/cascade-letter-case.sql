-- A key that changes only its letter case or its trailing spaces cascades. Children keep their spelling of the parts that did not change.
CREATE TABLE shop (city VARCHAR(9), name VARCHAR(9), note INT, PRIMARY KEY (city, name)) COLLATE utf8mb4_general_ci;
CREATE TABLE till (city VARCHAR(9), name VARCHAR(9), seq INT, PRIMARY KEY (city, name, seq),
  FOREIGN KEY (city, name) REFERENCES shop (city, name) ON UPDATE CASCADE) COLLATE utf8mb4_general_ci;
CREATE TABLE sale (id INT PRIMARY KEY, city VARCHAR(9), name VARCHAR(9), seq INT,
  FOREIGN KEY (city, name, seq) REFERENCES till (city, name, seq) ON UPDATE CASCADE) COLLATE utf8mb4_general_ci;
CREATE TABLE sign (id INT PRIMARY KEY, city VARCHAR(9), name VARCHAR(9), FOREIGN KEY (city, name) REFERENCES shop (city, name) ON UPDATE SET NULL) COLLATE utf8mb4_general_ci;
INSERT INTO shop VALUES ('oslo', 'a', 0), ('lima', 'b', 0), ('graz', 'c', 0), ('pune', 'd', 0);
INSERT INTO till SELECT city, name, 1 FROM shop UNION ALL SELECT UPPER(city), UPPER(name), 2 FROM shop;
INSERT INTO sale SELECT ASCII(LOWER(name)) * 10 + seq, CONCAT(LOWER(city), ' '), LOWER(name), seq FROM till;
INSERT INTO sign SELECT ASCII(name), UPPER(city), name FROM shop;
-- @stream
UPDATE shop SET city = 'OSLO' WHERE name = 'a';
UPDATE shop SET name = 'e' WHERE name = 'b';
UPDATE shop SET name = 'c ' WHERE name = 'c';
UPDATE shop SET city = 'pune', note = 1 WHERE name = 'd';
