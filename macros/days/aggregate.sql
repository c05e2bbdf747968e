{#
    From the relation to `days`: a line for each facet, slice, category and age, empty days
    included, with `hits`, `day_rows` and the totals that the watches asked for.

    Facet 0 is the whole day, and 1, 2… cut it by a column's values. Facet -1 is the hours that today
    has had so far, so that a morning is compared with mornings. Facet -2 is the rows with no time.
#}
{% macro _aggregate(scope, scan, checked) -%}
    {%- set totals = range(1, scan.totals | length + 1) | list %}
    {%- set slice, day = failloud._slice_and_day(scope) -%}
{{ failloud._dated(scope, scan, checked) }},
daily as (
    select
        facet, case when facet = -2 then '' else slice end as slice, {{ failloud._text("''") }} as category,
        coalesce(age, 0) as age,
        sum({{ failloud._double('hits') }}) as hits
        {%- for n in totals %}, sum({{ failloud._double('total_' ~ n) }}) as total_{{ n }}{% endfor %}
    from (
        select
            {{ slice }}, age, is_early, count(*) as hits,
            sum(case when is_early then count(*) else 0 end) over (partition by {{ day }}) as early_hits
            {%- for aggregate in scan.totals %},
            {{ aggregate }} as total_{{ loop.index }}
            {%- endfor %}
        from dated
        group by {{ day }}, is_early{{ failloud._computed_once() }}
    ) as parts
    cross join {{ failloud._facets([-2, -1, 0] if scope.has_today else [-2, 0]) }}
    where facet = -2 and age is null
        or age between -1 and {{ scope.span - 1 }}
            {#- A day that had next to no rows by this hour stands in whole. #}
            and (facet = 0 or facet = -1 and (is_early or early_hits < {{ failloud._enough_rows() }}))
    group by 1, 2, 4
    {%- if scan.categories %}
    union all
    {{ failloud._categories_by_day(scope, scan.categories, checked, totals) }}
    {%- endif %}
),
{{ failloud._with_empty_days(totals) }}
{%- endmacro %}


{# Grouping the totals by every combination of values too would cost more than this narrow second read. #}
{% macro _categories_by_day(scope, categories, checked, totals) -%}
    {%- set quote = failloud._literal("'") %}
    {%- set names %}{% for sql in categories %}, value_{{ loop.index }}{% endfor %}{% endset %}
    {%- set slice, day = failloud._slice_and_day(scope) -%}
    select
        facet, slice,
        case facet
            {%- for sql in categories %} when {{ loop.index }} then coalesce({{ quote }} || value_{{ loop.index }} || {{ quote }}, 'NULL'){% endfor %} end,
        age, sum({{ failloud._double('hits') }}){{ ', 0' * totals | length }}
    from (
        select {{ slice }}, age{{ names }}, count(*) as hits
        from (
            select picked.*, {{ failloud._age(scope.calendar, 'moment') }} as age
            from ({{ failloud._picked(scope, categories, checked) }}) as picked
        ) as aged
        group by {{ day }}{{ names }}
    ) as combinations
    cross join {{ failloud._facets(range(1, categories | length + 1)) }}
    where age between -1 and {{ scope.span - 1 }}
    group by 1, 2, 3, 4
{%- endmacro %}


{# What to select for the slice, and what to group by. A key that never varies misleads a planner. #}
{% macro _slice_and_day(scope) %}
    {{ return(['slice', 'slice, age'] if scope.by else [failloud._text("''") ~ ' as slice', 'age']) }}
{% endmacro %}


{% macro _facets(numbers) -%}
    ({{ failloud._number_rows('facet', numbers) }}) as facets
{%- endmacro %}


{# The rows in scope: each one's `slice`, its local `moment`, and `values` as value_1, value_2… #}
{% macro _picked(scope, values, checked) -%}
    {%- set time = failloud._column(scope.time) %}
    {%- set in_span = failloud._is_near(scope.calendar, time, scope.span - 1, -1) ~ ' or ' ~ failloud._is_undated(time) %}
    select
        {{ "coalesce(%s, 'NULL')" | format(failloud._key_texts([scope.by], scope.relation)[0]) if scope.by else failloud._text("''") }} as slice,
        {{ failloud._moment_of(scope.calendar, time) }} as moment
        {%- for sql in values %},
        {{ sql }} as value_{{ loop.index }}
        {%- endfor %}
    from {{ checked }}
    where {{ failloud._in_scope(scope, in_span) }}
{%- endmacro %}


{% macro _dated(scope, scan, checked) -%}
    {%- set calendar, time = scope.calendar, failloud._column(scope.time) %}
    {%- set moment = failloud._moment_of(calendar, time) -%}
dated as (
    select
        picked.*,
        {{ failloud._age(calendar, 'moment') }} as age,
        {%- if scope.has_today %}
        case when {{ failloud._progress(calendar, 'moment') }} <= (
            select max({{ failloud._progress(calendar, 'moment') }})
            from (
                select {{ moment }} as moment
                from {{ checked }}
                where {{ failloud._in_scope(scope, failloud._is_near(calendar, time, -1, -1)) }}
            ) as newest
            where {{ failloud._age(calendar, 'moment') }} = -1
        ) then true else false end
        {%- else %} false{% endif %} as is_early
        {#- NaN and infinity count as NULL, and what a subtraction leaves of zero as zero. #}
        {%- for value in scan.amounts %},
        {{ failloud._finite(value) }} as amount_{{ loop.index }},
        case when abs({{ value }}) between {{ failloud._double('1e-12') }} and 1e30 then ln(abs({{ value }})) end as size_{{ loop.index }}
        {%- endfor %}
    from ({{ failloud._picked(scope, scan['values'], checked) }}{{ failloud._computed_once() }}) as picked{{ failloud._computed_once() }}
)
{%- endmacro %}


{# How far into its period a local time lies. A week or a month is counted in days. #}
{% macro _progress(calendar, moment) %}
    {% set day = 'cast(' ~ moment ~ ' as date)' %}
    {{ return({
        'day': failloud._time_of_day(moment),
        'week': 'mod(' ~ failloud._days_between("date '1900-01-01'", day) ~ ', 7)',
        'month': 'extract(day from ' ~ day ~ ')',
    }[calendar.per]) }}
{% endmacro %}


{#
    Each line stands for the empty days after it too. Those before a slice's first row are not empty:
    it did not exist yet. Only a column's 200 largest values are followed, which bounds the work.
#}
{% macro _with_empty_days(totals) -%}
neighboured as (
    select
        daily.*,
        max(hits) over (partition by facet, slice, category) as peak,
        max(age) over (partition by facet, slice) as oldest,
        lag(age) over (partition by facet, slice, category order by age) as younger,
        lead(age) over (partition by facet, slice, category order by age) as older
    from daily
),
filled as (
    select
        facet, slice, category, ages.age,
        case when ages.age = placed.age then hits else 0 end as hits
        {%- for n in totals %},
        case when ages.age = placed.age then total_{{ n }} else 0 end as total_{{ n }}
        {%- endfor %}
    from (
        select neighboured.*, dense_rank() over (partition by facet, slice order by peak desc, category) as place
        from neighboured
    ) as placed
    inner join ages
        on ages.age > coalesce(younger, -2) and ages.age <= case when older is null then oldest else placed.age end
    where place <= 200
),
days as (
    select
        filled.*,
        case when facet < 0 then hits else max(case when facet = 0 then hits end) over (partition by slice, age) end as day_rows
    from filled
)
{%- endmacro %}


{# The macros below ask something of the scan, once however many watches do, and return its name. #}
{% macro _ask(asked, sql) %}
    {% do asked.append(sql) if sql not in asked %}
    {{ return(asked.index(sql) + 1) }}
{% endmacro %}


{# An aggregate that can be added up: a count or a sum, of what the other macros here name. #}
{% macro _total(scan, aggregate) %}
    {{ return('total_' ~ failloud._ask(scan.totals, aggregate)) }}
{% endmacro %}


{% macro _rows_where(scan, predicate) %}
    {% set flag = failloud._ask(scan['values'], 'case when ' ~ predicate ~ ' then 1 end') %}
    {{ return(failloud._total(scan, 'count(value_' ~ flag ~ ')')) }}
{% endmacro %}


{# A column's `amount`, which is finite, and its `size`: the logarithm of one that is not zero. #}
{% macro _number(scan, rule) %}
    {% set value = 'value_' ~ failloud._ask(scan['values'], failloud._measurable(rule)) %}
    {% set n = failloud._ask(scan.amounts, value) %}
    {{ return({'amount': 'amount_' ~ n, 'size': 'size_' ~ n}) }}
{% endmacro %}


{# The facet of a column's values. Each one's `category` is its text in quotes, or the word NULL. #}
{% macro _category(scan, column) %}
    {{ return(failloud._ask(scan.categories, failloud._text(failloud._column(column)))) }}
{% endmacro %}
