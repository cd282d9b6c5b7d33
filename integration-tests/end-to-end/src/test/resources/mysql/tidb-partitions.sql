-- A default partition. Where the target cannot have one, the table has no partitions there.
USE $db;
CREATE TABLE flat_rest (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION a VALUES IN (0));
ALTER TABLE flat_rest ADD PARTITION (PARTITION b DEFAULT);
INSERT INTO flat_rest VALUES (0), (7);
