-- Breaks every rule. Each rule that judges days has a day that no other rule explains.
insert into customers values (10, 0), (11, 100);

delete from events where happened_at >= '2026-03-30';
insert into events values (5, -2, 'placed', '2026-03-29');
insert into events values (7, 3, 'placed', '2026-03-28'), (8, 3, 'returned', '2026-03-29 06:00:00');

alter table orders add column surprise integer;
delete from orders where ordered_at::date = '2026-03-16' and order_id % 5 > 0;
update orders set amount = amount * 3, status = 'paid' where ordered_at::date = '2026-03-17';
update orders set amount = amount / 100 where ordered_at::date = '2026-03-20';
update orders set amount = 0, status = 'placed', coupon = null where ordered_at::date = '2026-03-23';
update orders set weight = 1 where ordered_at::date = '2026-03-27' and region = 'US';
update orders set coupon = null where ordered_at < '2026-01-25';
update orders set email = 'nobody' where ordered_at < '2026-01-22';
update orders set line = 3, status = 'lost', customer_id = -1, email = null where order_id = 10;
update orders set region = 'E', weight = 1001, ordered_at = '2025-12-31' where order_id = 11;
update orders set region = 'EUR', ordered_at = '2027-01-01' where order_id = 12;
update orders set order_id = null where order_id = 13;
