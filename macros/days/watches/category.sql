{#
    Values that vanish or arrive. Shares between those extremes move with every campaign and season.
    A new value must outweigh the column's irregular ones, so that an open list such as cities is quiet.
#}
{% macro _category_watch(rule, scan) %}
    {% set least_share = 'least(low, coalesce(weekday_middle, low))' %}
    {% set is_gone = 'age >= 0 and seen = 0 and %s > 0 and %s' | format(least_share, failloud._is_beyond_chance(failloud._surprise('seen', least_share))) %}
    {% set is_new = 'seen > 0 and highest = 0' %}
    {% set is_weighty = 'seen * day_rows > 4.5 and seen > 3 * irregular_share and ' ~ failloud._is_beyond_chance(failloud._surprise('seen', 'irregular_share')) %}
    {% set gone = "category || ' is gone, usually in ' || " ~ failloud._figure('100 * middle', 1) ~ " || '% of rows'" %}
    {% set new = "category || ' is new, in ' || %s || ' of ' || %s || ' rows'" | format(
        failloud._figure('round(seen * day_rows)', 0), failloud._figure('day_rows', 0)
    ) %}

    {% set outcomes = [failloud._no_finding("category = 'NULL' or days_read < 3")] %}
    {% if rule.direction != 'up' %}
        {% do outcomes.extend([
            failloud._outcome(rule, 'error', 'category', is_gone ~ ' and ' ~ least_share ~ ' > middle / 2', 'a regular value is gone', gone),
            failloud._outcome(rule, 'warning', 'category', is_gone, 'a regular value is gone', gone),
        ]) %}
    {% endif %}
    {% if rule.direction != 'down' %}
        {% do outcomes.extend([
            failloud._outcome(rule, 'error', 'category', is_new ~ ' and ' ~ is_weighty, 'a value is new', new),
            failloud._outcome(rule, 'warning', 'category', is_new ~ ' and irregular_share < 1e-9', 'a value is new', new),
        ]) %}
    {% endif %}
    {{ return({
        'metric': 'category',
        'title': 'share of rows that hold',
        'facet': failloud._category(scan, rule.columns[0]),
        'judges_today': true,
        'reading': 'hits / nullif(day_rows, 0)',
        'context': {
            'irregular_share': "1 - sum(case when 2 * days_present >= days_read or category = 'NULL' then mean else 0 end)"
                ~ ' over (partition by watch, facet, slice, age)',
        },
        'outcomes': outcomes,
    }) }}
{% endmacro %}
