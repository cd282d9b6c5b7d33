-- Stops on MySQL, MariaDB: convert the values of column `c` otherwise than TiDB did
USE $db;
CREATE TABLE t (id INT PRIMARY KEY, c VARCHAR(9) CHARSET latin1);
INSERT INTO t VALUES (1, 'é');
ALTER TABLE t CHANGE c d VARCHAR(9) CHARSET utf8mb4;
