-- Generated columns, and defaults that are expressions.
-- force-replicate
USE $db;
CREATE TABLE g (id INT PRIMARY KEY, n INT, j JSON, twice INT AS (n * 2) STORED NOT NULL, third DOUBLE AS (n / 3) STORED,
  name VARCHAR(20) AS (j->>'$.name'), part JSON AS (j->'$.part') STORED, UNIQUE KEY (name));
INSERT INTO g (id, n, j) VALUES (1, 1, '{"name": "é", "part": {"b": 1, "aa": [2]}}'), (2, 2, '{}');
ALTER TABLE g ADD half DECIMAL(5, 1) AS (n / 2);
ALTER TABLE g MODIFY half DECIMAL(5, 1) AS (n / 4);
UPDATE g SET n = n + 1;
ALTER TABLE g MODIFY twice INT NOT NULL;
UPDATE g SET twice = 0 WHERE id = 1;
CREATE TABLE by_stored (n INT, k INT AS (n + 1) STORED NOT NULL, note INT, PRIMARY KEY (k));
INSERT INTO by_stored (n) VALUES (1), (2), (3);
CREATE TABLE keyless (n INT, third DOUBLE AS (n / 3) STORED, v INT AS (n + 1));
INSERT INTO keyless (n) VALUES (1), (2);
CREATE TABLE defaults (id INT PRIMARY KEY, u VARCHAR(36) DEFAULT (UUID()), ub VARBINARY(16) DEFAULT (UUID_TO_BIN(UUID())), r DOUBLE DEFAULT (RAND()),
  bare VARCHAR(32) DEFAULT (REPLACE(UPPER(UUID()), '-', '')), who VARCHAR(40) DEFAULT (UPPER(SUBSTRING_INDEX(USER(), '@', 1))), j JSON DEFAULT (JSON_QUOTE('a')));
INSERT INTO defaults (id) VALUES (1);
ALTER TABLE defaults ADD INDEX (r);
UPDATE by_stored SET note = 1;
DELETE FROM by_stored WHERE n = 1;
DELETE FROM keyless WHERE n = 1;
CREATE TABLE local (id INT PRIMARY KEY, at TIMESTAMP NULL, zoned_day DATE AS (DATE(at)) STORED, next INT AS (id + 1) STORED);
SET time_zone = '+09:00';
INSERT INTO local (id, at) VALUES (1, '2024-03-01 01:00:00');
ALTER TABLE local MODIFY zoned_day DATE AS (DATE(at)) STORED COMMENT 'as the writer saw it';
INSERT INTO local (id, at) VALUES (2, '2024-03-02 01:00:00');
