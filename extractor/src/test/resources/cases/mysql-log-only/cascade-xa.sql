-- An XA transaction cascades when it commits, which may be after a sync and after other changes, and not if it rolls back.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO parent VALUES (1), (2), (3), (4), (5), (6);
INSERT INTO child SELECT id * 10, id FROM parent;
-- @stream
XA START 'cascade-1'; INSERT INTO child VALUES (11, 1); DELETE FROM parent WHERE id = 1; XA END 'cascade-1'; XA PREPARE 'cascade-1'; XA COMMIT 'cascade-1';
XA START 'cascade-2'; DELETE FROM parent WHERE id = 2; XA END 'cascade-2'; XA PREPARE 'cascade-2'; XA ROLLBACK 'cascade-2';
XA START 'cascade-3'; UPDATE parent SET id = 13 WHERE id = 3; XA END 'cascade-3'; XA COMMIT 'cascade-3' ONE PHASE;
XA START 'cascade-4'; DELETE FROM parent WHERE id = 4; XA END 'cascade-4'; XA PREPARE 'cascade-4';
-- @sync
DELETE FROM parent WHERE id = 6;
XA COMMIT 'cascade-4';
UPDATE parent SET id = 4 WHERE id = 2;
