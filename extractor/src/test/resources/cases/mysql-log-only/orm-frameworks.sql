-- Steps as Rails, Laravel, Doctrine, Django, Prisma, Hibernate and Magento spell them, in that order.
CREATE TABLE item (id INT PRIMARY KEY, name VARCHAR(50), stock INT, role ENUM('admin', 'guest', 'user') NOT NULL);
INSERT INTO item VALUES (1, 'a', NULL, 'guest'), (2, NULL, 5, 'admin');
-- @stream
ALTER TABLE `item` ADD `created_at` datetime(6) DEFAULT CURRENT_TIMESTAMP(6) NOT NULL, ADD `live` tinyint(1) DEFAULT FALSE NOT NULL;
alter table `item` add `seen_at` timestamp not null default CURRENT_TIMESTAMP on update CURRENT_TIMESTAMP after `name`, add `opens` time not null default '09:00';
alter table `item` add `tags` json not null default (JSON_ARRAY());
ALTER TABLE item CHANGE name name LONGTEXT CHARACTER SET `utf8mb4` DEFAULT NULL COLLATE `utf8mb4_unicode_ci`;
CREATE TABLE note (id INT AUTO_INCREMENT NOT NULL, PRIMARY KEY(id)) DEFAULT CHARACTER SET `utf8mb4` COLLATE `utf8mb4_unicode_ci` ENGINE = InnoDB;
INSERT INTO note VALUES (1);
ALTER TABLE `item` ADD COLUMN `settings` json DEFAULT ('{}') NOT NULL;
UPDATE item SET role = 'user', stock = 0 WHERE id = 1;
ALTER TABLE `item` MODIFY `role` ENUM('admin', 'user') NOT NULL DEFAULT 'user', ADD COLUMN `price` DECIMAL(65, 30) NOT NULL DEFAULT 0;
alter table item add column flag bit not null;
SET SQL_MODE='', time_zone = '+00:00';
ALTER TABLE `item` MODIFY COLUMN `stock` int NOT NULL DEFAULT 0 COMMENT "Stock", MODIFY COLUMN `id` int NOT NULL AUTO_INCREMENT COMMENT "ID";
INSERT INTO item (name) VALUES ('c');
