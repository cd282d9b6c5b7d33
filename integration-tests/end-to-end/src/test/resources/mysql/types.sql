-- The edge values of every type: loaded, inserted, updated and deleted, with a key and without.
-- force-replicate
USE $db;
SET sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO';
CREATE TABLE keyless (id INT, ti TINYINT, tu TINYINT UNSIGNED, mi MEDIUMINT, i INT(5) UNSIGNED ZEROFILL, bi BIGINT, bu BIGINT UNSIGNED,
  f FLOAT, fs FLOAT(7, 3), d DOUBLE, ds DOUBLE(20, 5), n DECIMAL(65, 30), nz DECIMAL(4), da DATE, dt DATETIME(6), ts TIMESTAMP(6) NULL,
  t TIME(6), y YEAR, b1 BIT(1), b64 BIT(64), e ENUM('2', '1', 'it''s', ''), s SET('4', '1', 'é'), c CHAR(4), v VARCHAR(20),
  ci VARCHAR(9) COLLATE utf8mb4_general_ci, m3 VARCHAR(9) CHARSET utf8, l VARCHAR(9) CHARSET latin1, a VARCHAR(9) CHARSET ascii,
  g VARCHAR(9) CHARSET gbk, tx TEXT, bn BINARY(3), vb VARBINARY(9), bl BLOB, j JSON);
INSERT INTO keyless VALUES
  (1, -128, 0, -8388608, 0, -9223372036854775808, 0, -3.402823466e38, -9999.999, -1.7976931348623157e308, -0.00001,
   -99999999999999999999999999999999999.999999999999999999999999999999, -9999, '1000-01-01', '1000-01-01', '1970-01-01 00:00:01',
   '-838:59:59', 1901, 0, 0, '2', '', '', '', '', '', '', '', '', '', '', '', '', 'null'),
  (2, 127, 255, 8388607, 4294967295, 9223372036854775807, 18446744073709551615, 3.402823466e38, 9999.999, 1.7976931348623157e308, 123456789012345.12345,
   99999999999999999999999999999999999.999999999999999999999999999999, 9999, '9999-12-31', '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07.999999',
   '838:59:59', 2155, 1, 18446744073709551615, 'it''s', '4,1,é', '😀😀😀😀', 'a''b\\c\0d\n?{x} ', 'Ää ', '€', 'é茶', '~', '茶', '😀\Z', x'00ff00', x'ff2000', x'5c2700fe',
   '{"b": [1, 1.0, -0.5, 1e100, 18446744073709551615, -9223372036854775808], "aa": "😀\\"\\\\\\u0000", "": {}}'),
  (3, 0, 0, 0, 7, 0, 0, 0.1, 1.1, 0.1, 0.1, 0.000000000000000000000000000001, 0, '0000-00-00', '0000-00-00', '0000-00-00',
   '-00:00:00.000001', 0, 0, 9223372036854775808, '', '1', ' a', 'a ', 'a', 'a', 'a', 'a', 'a', ' ', 'a', 'a ', ' ', '"text"'),
  (4, 0, 0, 0, 0, 0, 0, 1e-45, 0, 5e-324, 0, 0, 0, '2024-02-31', '2024-00-10 01:02:03', NULL,
   '00:00:00', 2000, 0, 0, 'no such label', '4', 'A', 'A', 'A', 'A', x'e9', 'A', 'A', 'A', 'A', 'A', 'A', '[]');
INSERT INTO keyless (id) VALUES (5);
CREATE TABLE keyed LIKE keyless;
ALTER TABLE keyed ADD PRIMARY KEY (id);
INSERT INTO keyed SELECT * FROM keyless;
INSERT INTO keyless SELECT * FROM keyed;
-- START THE FEED HERE
SET sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO';
UPDATE keyless SET id = id + 10;
INSERT INTO keyed SELECT DISTINCT * FROM keyless;
UPDATE keyed SET ti = 1 WHERE id = 4;
CREATE TABLE batched LIKE keyed;
ALTER TABLE batched DROP b64, ADD b56 BIT(56);
INSERT INTO batched (id) VALUES (1), (2), (3), (5);
ALTER TABLE batched COMMENT 'updates of these go many to a statement';
UPDATE batched b JOIN keyed k USING (id) SET b.b56 = 258,
  b.f = k.f, b.fs = k.fs, b.d = k.d, b.n = k.n, b.da = k.da, b.dt = k.dt, b.ts = k.ts, b.t = k.t, b.y = k.y, b.b1 = k.b1, b.e = k.e, b.s = k.s, b.c = k.c, b.v = k.v, b.l = k.l, b.g = k.g, b.bn = k.bn, b.vb = k.vb, b.j = k.j;
ALTER TABLE keyed COMMENT 'and of these';
UPDATE keyed SET ti = 1 WHERE id IN (1, 2, 3);
DELETE FROM keyless WHERE id = 12 LIMIT 1;
DELETE FROM keyed WHERE id = 11;
CREATE TABLE counted (id INT AUTO_INCREMENT PRIMARY KEY, n INT, at TIMESTAMP(6) NOT NULL DEFAULT NOW(6) ON UPDATE NOW(6));
INSERT INTO counted VALUES (0, 0, '2020-01-01'), (-1, 0, '2020-01-01');
ALTER TABLE counted COMMENT 'the rows are in';
UPDATE counted SET n = 1, at = at;
CREATE TABLE alike (v VARCHAR(3) COLLATE utf8mb4_general_ci, j JSON, f FLOAT);
INSERT INTO alike VALUES ('a', '1', 1), ('A', '1', 1), ('a ', '1', 1), ('á', '1', 1), ('j', '1', 1), ('j', '1.0', 1), ('j', '"1"', 1), ('k', '"a"', 1), ('k', '"A"', 1);
ALTER TABLE alike COMMENT 'the rows are in';
DELETE FROM alike WHERE HEX(v) IN ('41', '6120') OR JSON_TYPE(j) = 'DOUBLE' OR j = CAST('"A"' AS JSON);
