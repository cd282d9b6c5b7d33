-- FLOAT(M,D) and DOUBLE(M,D): values that MySQL would round otherwise, and conversions that round.
USE $db;
CREATE TABLE t (id INT PRIMARY KEY, ds DOUBLE(20, 5), plain DOUBLE, fs FLOAT(7, 3), fewer FLOAT(7, 3), n DECIMAL(8, 3), s VARCHAR(9),
  at DATETIME DEFAULT '2020-01-01' ON UPDATE CURRENT_TIMESTAMP);
INSERT INTO t (id, ds, plain, fs, fewer, n, s) VALUES (1, -0.00001, 1.005, 1.234, 1.235, 1.239, '-0.125'),
  (2, 4.35, -2.675, -0.001, -9.999, -0.005, '7.7777'), (3, NULL, NULL, NULL, NULL, NULL, NULL);
ALTER TABLE t CHANGE plain rounded DOUBLE(8, 2);
ALTER TABLE t MODIFY fs DOUBLE(10, 3), MODIFY fewer FLOAT(6, 2), MODIFY n FLOAT(8, 2), MODIFY s DOUBLE(8, 2);
ALTER TABLE t ADD added DOUBLE(9, 5) DEFAULT -0.000014;
INSERT INTO t (id, rounded) VALUES (4, -0.07);
