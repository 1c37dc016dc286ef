-- The workload that is timed. The recorded one is SQLite's own speedtest1.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, region INTEGER);
CREATE TABLE product(id INTEGER PRIMARY KEY, title TEXT UNIQUE, cents INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, product INTEGER, day INTEGER, amount INTEGER);
CREATE INDEX sale_customer ON sale(customer, day);
BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO customer SELECT i, 'customer ' || (i * 7919 % 20011), i % 37 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
INSERT INTO product SELECT i, 'item-' || (i * 104729 % 5003), 100 + i * 31 % 9000 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150000)
INSERT INTO sale SELECT i, 1 + i * 48271 % 20000, 1 + i * 16807 % 5000, i % 365, 1 + i % 9 FROM n;
COMMIT;
CREATE INDEX sale_product ON sale(product);
SELECT region, count(*), sum(amount * cents) FROM sale
JOIN customer ON customer.id = customer JOIN product ON product.id = product GROUP BY region ORDER BY 3 DESC LIMIT 5;
SELECT name, (SELECT max(day) FROM sale WHERE customer = customer.id) AS last FROM customer ORDER BY last, name LIMIT 5;
SELECT count(DISTINCT product), avg(amount) FROM sale WHERE day BETWEEN 100 AND 200;
SELECT count(*) FROM customer WHERE name LIKE '%1_3%' OR length(name) < 12;
SELECT title FROM product WHERE id NOT IN (SELECT product FROM sale WHERE amount > 7 AND day < 50) ORDER BY title LIMIT 5;
UPDATE sale SET amount = amount + 1, day = day + 1 WHERE id % 4 = 0;
DELETE FROM sale WHERE day < 60;
SELECT day / 30, sum(amount), min(customer) FROM sale GROUP BY 1;
