CREATE TABLE items (id INT PRIMARY KEY, name TEXT, price DECIMAL(8,2), made DATE, tag VARBINARY(4));
INSERT INTO items VALUES (1, 'awl', 1.5, '1582-10-10', 0xFF00), (2, 'bolt', NULL, NULL, ''), (3, 'cog', 3, '2024-02-29', NULL),
  (4, 'größe\n北京', 4, NULL, 0x01), (5, 'eye', 5, NULL, NULL);
CREATE TABLE customers (id INT PRIMARY KEY, city TEXT, email VARCHAR(80), notes TEXT);
INSERT INTO customers VALUES (1, 'Oslo', 'private-1@example.com', 'private note'), (2, 'Lima', NULL, NULL);
CREATE TABLE tally (word TEXT);
INSERT INTO tally VALUES ('x'), ('x'), ('y');
CREATE TABLE gone (id INT PRIMARY KEY);
INSERT INTO gone VALUES (1);
