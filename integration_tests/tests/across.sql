{{ expect_all(ref('orders'), [
    ('a NULL verdict passes', failloud.holds(['cart', 'line'], 'cart >= line'), {'1, 2': 2}),
    ('a NULL is shown', failloud.holds(['id', 'status'], 'status is not null'), {'6, NULL': 1}),
    (
        'a condition reads another relation',
        failloud.holds('id', 'id <= 2 * (select max(c.id) from {relation_1} as c)', reads=[ref('customers')]),
        {'5': 1, '6': 1},
    ),
    (
        'each part of a key exists, but not the pair',
        failloud.references(['customer_id', 'region'], ref('customers'), ['id', 'region']),
        {'1, EU': 2, '2, EU': 1, '9, EU': 1, '9, US': 1},
    ),
]) }}
