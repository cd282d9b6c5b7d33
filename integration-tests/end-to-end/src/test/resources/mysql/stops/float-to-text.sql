-- Stops on MySQL, MariaDB: convert the values of column `c` otherwise than TiDB did
USE $db;
CREATE TABLE t (id INT PRIMARY KEY, c FLOAT);
INSERT INTO t VALUES (1, 1234567.9);
ALTER TABLE t CHANGE c d VARCHAR(40);
