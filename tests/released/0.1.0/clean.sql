-- What the contracts allow on 2026-03-31.
create table customers as select i as id, 50 as score from range(10) as t(i);

create table orders as
select
    day * 100 + i // 2 as order_id,
    1 + i % 2 as line,
    timestamp '2026-01-20 12:00:00' + to_days(day::int) as ordered_at,
    ['placed', 'paid', 'returned'][1 + i % 3] as status,
    if(i < 100, 'EU', 'US') as region,
    i % 10 as customer_id,
    'buyer@example' as email,
    (1000 + (i * 37 + day * 11) % 200)::decimal(12, 2) as amount,
    100 + (i + day) % 10 as weight,
    'spring' as coupon
from range(70) as days(day), range(200) as t(i);

create table events as
select id, order_id, state, timestamp '2026-03-30 00:00:00' + to_hours(id) as happened_at
from (values (1, 1, 'placed'), (2, 1, 'paid'), (3, 1, 'shipped'), (4, 1, 'returned'))
    as t(id, order_id, state);

-- Each of these passes only because of the option beside it.
delete from orders where ordered_at::date in ('2026-03-10', '2026-03-11'); -- accepted
update orders set email = null where order_id = 99; -- where
update orders set email = 'nobody' where order_id = 1; -- tolerate: 1%
update orders set weight = 1001 where order_id = 2; -- tolerate: 2
update orders set weight = weight * 3 where ordered_at::date = '2026-03-26'; -- direction
update orders set weight = 1 where ordered_at::date = '2026-03-30'; -- lag
update orders set weight = 1 where ordered_at::date = '2026-03-18'; -- a drift's lookback_days
insert into events values (9, -1, 'placed', '2026-03-01'); -- the contract's lookback_days
insert into events values (5, 2, 'paid', '2026-03-29'), (6, 2, 'placed', '2026-03-30'); -- allowed
