-- Restoring a dump over live tables, with keys disabled and tables locked, leaves only the dump's rows.
-- @recopied child
CREATE TABLE parent (id INT AUTO_INCREMENT PRIMARY KEY, v TEXT);
CREATE TABLE child (id INT PRIMARY KEY, parent_id INT, FOREIGN KEY (parent_id) REFERENCES parent (id) ON DELETE CASCADE);
INSERT INTO parent VALUES (1, 'old'), (2, 'old'); INSERT INTO child VALUES (1, 1), (2, 2);
-- @stream
/*!40014 SET FOREIGN_KEY_CHECKS=0, UNIQUE_CHECKS=0 */; /*!40101 SET SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
DROP TABLE IF EXISTS `child`;
CREATE TABLE `child` (`id` int NOT NULL, `parent_id` int DEFAULT NULL, PRIMARY KEY (`id`), KEY `p` (`parent_id`),
  CONSTRAINT `c` FOREIGN KEY (`parent_id`) REFERENCES `parent` (`id`) ON DELETE CASCADE) ENGINE=InnoDB;
LOCK TABLES `child` WRITE; /*!40000 ALTER TABLE `child` DISABLE KEYS */;
INSERT INTO `child` VALUES (5,0),(6,7);
/*!40000 ALTER TABLE `child` ENABLE KEYS */; UNLOCK TABLES;
DROP TABLE IF EXISTS `parent`;
CREATE TABLE `parent` (`id` int NOT NULL AUTO_INCREMENT, `v` text, PRIMARY KEY (`id`)) ENGINE=InnoDB AUTO_INCREMENT=8;
LOCK TABLES `parent` WRITE; /*!40000 ALTER TABLE `parent` DISABLE KEYS */;
INSERT INTO `parent` VALUES (0,'zero'),(7,'new');
/*!40000 ALTER TABLE `parent` ENABLE KEYS */; UNLOCK TABLES;
SET FOREIGN_KEY_CHECKS=1;
-- @sync
DELETE FROM parent WHERE id = 7;
