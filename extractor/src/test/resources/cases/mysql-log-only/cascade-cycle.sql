-- Two tables cascade to each other, and the rows of one table form a ring.
CREATE TABLE team (id INT PRIMARY KEY, captain INT, founder INT);
CREATE TABLE player (id INT PRIMARY KEY, team_id INT, next INT,
  FOREIGN KEY (team_id) REFERENCES team (id) ON DELETE CASCADE, FOREIGN KEY (next) REFERENCES player (id) ON DELETE CASCADE);
ALTER TABLE team ADD FOREIGN KEY (captain) REFERENCES player (id) ON DELETE CASCADE, ADD FOREIGN KEY (founder) REFERENCES player (id) ON DELETE SET NULL;
INSERT INTO team (id) VALUES (1), (2), (3), (4);
INSERT INTO player (id, team_id) VALUES (10, 1), (11, 1), (20, 2), (30, 3), (31, 3), (40, 4), (41, 4), (42, 4), (43, 4);
UPDATE team SET captain = ELT(id, 10, 11, 30, 43), founder = ELT(id, 11, 20, 20, 41);
UPDATE player SET next = ELT(id - 39, 41, 42, 40) WHERE id IN (40, 41, 42);
-- @stream
DELETE FROM team WHERE id = 1;
DELETE FROM player WHERE id = 40;
