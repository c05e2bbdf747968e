{# `failloud learn`, second: the measures that it asks for in one scan, and the values of categories in another. #}
{% macro _profile() %}
    {{ return(failloud._for_each_item('_profile_of')) }}
{% endmacro %}


{% macro _profile_of(item, request) %}
    {% set relation = failloud._requested_relation(item.relation) %}
    {% if not execute %}
        {{ return(none) }}
    {% endif %}
    {% set calendar = failloud._learning_calendar() %}
    {% set rows = failloud._aliased(failloud._learnt_rows(relation, item.scope), 'checked') %}
    {% set aggregates = [] %}
    {% for measure in item.measures %}
        {% do aggregates.append(failloud._aggregate_of(*measure)) %}
    {% endfor %}
    {% set age = failloud._age(calendar, failloud._moment_of(calendar, 'checked.' ~ item.scope.time)) if item.scope.time else 0 %}
    {% set columns = ['place', 'category', 'row_count', 'first_age', 'size'] %}
    {% for shape in request.shapes %}
        {% do columns.append('share_' ~ loop.index) %}
    {% endfor %}
    {{ return({
        'measures': failloud._measured_together(aggregates, rows),
        'values': failloud._rows_as_text(failloud._category_values(item.categories, rows, age, request), columns) if item.categories else [],
    }) }}
{% endmacro %}


{# The relation without the rows before the scope's days, or with --as-of those after the clock. #}
{% macro _learnt_rows(relation, scope) %}
    {% set calendar, time, limits = failloud._learning_calendar(), 'checked.' ~ scope.time, [] %}
    {% if scope.time and scope.days %}
        {% do limits.append(time ~ ' >= ' ~ failloud._day_bound(failloud._first_day(calendar, scope.days))) %}
    {% endif %}
    {% if scope.time and scope.hides_later %}
        {% do limits.append(time ~ ' < ' ~ failloud._day_bound(failloud._first_day(calendar, -2))) %}
        {% do limits.append(failloud._moment_of(calendar, time) ~ ' < ' ~ failloud._clock()) %}
    {% endif %}
    {% set undated = ' or ' ~ failloud._is_undated(time) if scope.has_undated else '' %}
    {% set filtered = '(select * from ' ~ failloud._aliased(relation, 'checked') ~ ' where ' ~ limits | join(' and ') ~ undated ~ ') as learnt' %}
    {{ return(filtered if limits else relation) }}
{% endmacro %}


{% macro _aggregate_of(kind, first=none, second=none) %}
    {% set a, b = 'checked.' ~ first, 'checked.' ~ second %}
    {% set number = failloud._double(a) %}
    {% set conditions = {
        'zero': a ~ ' = 0',
        'negative': 'not (' ~ number ~ ' between 0 and 1e30)',
        'fraction': 'not (abs(' ~ number ~ ') < 1e15 and ' ~ number ~ ' = floor(' ~ number ~ '))',
        'over_one': a ~ ' > 1',
        'over_hundred': a ~ ' > 100',
        'before': a ~ ' < ' ~ b,
    } %}
    {% set others = {
        'rows': 'count(*)',
        'filled': 'count(' ~ a ~ ')',
        'distinct': 'count(distinct ' ~ (failloud._text(a) ~ " || '|' || " ~ failloud._text(b) if second else a) ~ ')',
        'median': failloud._percentile(failloud._finite(number), 0.5),
    } %}
    {{ return(failloud._count_if(conditions[kind]) if kind in conditions else others[kind]) }}
{% endmacro %}


{#
    Each value of each category, with its rows and the age of its first day. Where there are too many, or
    too many of them have a shape that is personal, the category gives one row, with no value.
#}
{% macro _category_values(categories, rows, age, request) -%}
    {%- set places = range(categories | length) -%}
    select place, case when is_shown = 1 then category end as category, row_count, first_age, size
        {%- for shape in request.shapes %}, share_{{ loop.index }}{% endfor %}
    from (
        select shaped.*, case
            {%- for category in categories %}
            when place = {{ loop.index0 }} and size <= {{ request.most_values }} and longest <= {{ request.longest_value }}
                {%- for most in category.most_shares %} and share_{{ loop.index }} <= {{ most }}{% endfor %} then 1
            {%- endfor %}
            else 0 end as is_shown
        from (
            select counted.*,
                count(*) over (partition by place) as size,
                max(length(category)) over (partition by place) as longest,
                row_number() over (partition by place order by category) as number
                {%- for shape in request.shapes %},
                avg(case when {{ failloud._has_shape('category', shape) }} then 1.0 else 0.0 end) over (partition by place) as share_{{ loop.index }}
                {%- endfor %}
            from (
                select
                    case{% for n in places %} when value_{{ n }} is not null then {{ n }}{% endfor %} end as place,
                    case{% for n in places %} when value_{{ n }} is not null then {{ failloud._text('value_' ~ n) }}{% endfor %} end as category,
                    count(*) as row_count,
                    max(age) as first_age
                from (
                    select {{ age }} as age{% for category in categories %}, checked.{{ category.quoted }} as value_{{ loop.index0 }}{% endfor %}
                    from {{ rows }}
                ) as chosen
                group by grouping sets ({% for n in places %}(value_{{ n }}){{ ', ' if not loop.last }}{% endfor %})
            ) as counted
            where place is not null
        ) as shaped
    ) as judged
    where is_shown = 1 or number = 1
{%- endmacro %}
