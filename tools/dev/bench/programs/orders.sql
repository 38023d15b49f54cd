-- The benchmark's work for sqlite3: fills two tables in memory, indexes them, and queries them.
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER, note TEXT);

WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
INSERT INTO customers SELECT n, printf('customer %x', n * 2654435761 % 1000003), n % 7 FROM numbers;
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 60000)
INSERT INTO orders SELECT n, n * 7919 % 5000 + 1, n * 104729 % 99991, hex(n * n) FROM numbers;
CREATE INDEX by_customer ON orders(customer);

SELECT region, count(*), sum(cents), round(avg(cents), 2)
FROM customers JOIN orders ON customer = customers.id GROUP BY region ORDER BY region;
UPDATE orders SET cents = cents * 11 / 10 WHERE note LIKE '%3939%';
DELETE FROM orders WHERE cents % 5 = 0;
SELECT name, sum(cents) AS total
FROM customers JOIN orders ON customer = customers.id GROUP BY name ORDER BY total DESC, name LIMIT 3;
SELECT count(DISTINCT substr(note, -8)) FROM orders;
