-- A unique key becomes a hash when its column becomes a BLOB, and no longer stands in for a primary key.
-- @recopied token
CREATE TABLE token (code VARBINARY(6) NOT NULL, n INT, UNIQUE (code));
INSERT INTO token VALUES ('a', 1), ('b', 2);
-- @stream
ALTER TABLE token MODIFY code BLOB NOT NULL;
