-- Stops on MySQL: convert the values of column `c` otherwise than TiDB did
USE $db;
CREATE TABLE t (id INT PRIMARY KEY, c JSON);
INSERT INTO t VALUES (1, '{"b": 1, "aa": 2}');
ALTER TABLE t MODIFY c TEXT;
