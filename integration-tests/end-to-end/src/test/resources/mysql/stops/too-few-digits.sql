-- Stops on MySQL, MariaDB: convert the values of column `c` otherwise than TiDB did
USE $db;
CREATE TABLE t (id INT PRIMARY KEY, c DOUBLE);
INSERT INTO t VALUES (1, 1e9);
SET sql_mode = '';
ALTER TABLE t CHANGE c d DOUBLE(8, 2);
