-- Fills, indexes and joins a table of @rows rows, for sqlite3 :memory:.
CREATE TABLE t (a INTEGER PRIMARY KEY, b TEXT, c INTEGER);
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < @rows)
INSERT INTO t SELECT i, hex(i * 2654435761 % 1000003), i * 7919 % 10007 FROM n;
CREATE INDEX by_b ON t (b);
SELECT count(*), sum(u.c) FROM t JOIN t AS u ON u.b = t.b GROUP BY t.c % 10;
