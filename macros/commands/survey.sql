{#
    `failloud learn`, first: a relation's columns, counts from a sample of its rows, and the rows a day of
    each column that could date them. No value leaves the warehouse.
#}
{% macro _survey() %}
    {{ return(failloud._for_each_item('_survey_of')) }}
{% endmacro %}


{% macro _survey_of(item, request) %}
    {% set relation = failloud._requested_relation(item.relation) %}
    {% if not execute %}
        {{ return(none) }}
    {% endif %}
    {% set checked = failloud._aliased(relation, 'checked') %}
    {% set columns, measures = [], ['count(*)'] %}
    {% set listed = failloud._columns_of(relation, checked) %}
    {% for found in listed if '.' not in found.name %}
        {% set family, quoted = failloud._family(found.data_type), failloud._quote(found.name) %}
        {% if family in ['string', 'integer', 'decimal', 'boolean', 'date', 'timestamp'] %}
            {% set text = failloud._text('checked.' ~ quoted) %}
            {% do columns.append({'name': found.name, 'family': family, 'quoted': quoted}) %}
            {% do measures.extend(['count(checked.' ~ quoted ~ ')', 'count(distinct checked.' ~ quoted ~ ')']) %}
            {% for shape in {'string': request.shapes, 'integer': [request.phone]}.get(family, []) %}
                {% do measures.append(failloud._count_if(failloud._has_shape(text, shape))) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% set sample = '(select * from ' ~ checked ~ ' limit ' ~ request.sample ~ ') as checked' %}

    {% set times = [] %}
    {% for name in item.times %}
        {% for column in columns if column.name | lower == name | lower and column.family in ['date', 'timestamp', 'string'] and not times %}
            {% do times.append(column) %}
        {% endfor %}
    {% endfor %}
    {% set times = times or (columns | selectattr('family', 'in', ['date', 'timestamp']) | list)[:request.most_times] %}
    {% set calendar = failloud._learning_calendar(item.get('zone', 'UTC')) %}
    {% set days = [] %}
    {% for column in times %}
        {% do days.append(failloud._rows_by_age(column, checked, calendar, request.days)) %}
    {% endfor %}
    {{ return({
        'columns': columns,
        'names': listed | map(attribute='name') | list,
        'sample': failloud._measured_together(measures, sample),
        'last_day': calendar.last | string,
        'days': failloud._rows_as_text(days | join('\nunion all\n'), ['column_name', 'age', 'row_count']) if days else [],
    }) }}
{% endmacro %}


{# The days in the window, then whether a row is older (`days`), later (-2) or undated (NULL). #}
{% macro _rows_by_age(column, checked, calendar, days) -%}
    {%- set time, name = 'checked.' ~ column.quoted, failloud._literal(column.name) %}
    {%- set age = failloud._age(calendar, failloud._moment_of(calendar, time)) -%}
    select {{ name }} as column_name, age, count(*) as row_count
    from (select {{ age }} as age from {{ checked }} where {{ failloud._is_near(calendar, time, days - 1, -1) }}) as dated
    where age between -1 and {{ days - 1 }}
    group by age
    {%- for place, condition in [
        (days, time ~ ' < ' ~ failloud._day_bound(failloud._first_day(calendar, days - 1))),
        (-2, time ~ ' >= ' ~ failloud._day_bound(failloud._first_day(calendar, -3))),
        ('null', failloud._is_undated(time)),
    ] %}
    union all
    select {{ name }}, cast({{ place }} as {{ dbt.type_int() }}), 1 from (select 1 as one from {{ checked }} where {{ condition }} limit 1) as found
    {%- endfor %}
{%- endmacro %}


{% macro _learning_calendar(zone='UTC') %}
    {{ return(failloud._calendar({'per': 'day', 'timezone': zone, 'lag': 0})) }}
{% endmacro %}


{% macro _has_shape(text, shape) -%}
    {{ failloud._full_match(text if shape.has_case else 'lower(' ~ text ~ ')', shape.pattern) }}
    {{- ' and not ' ~ failloud._full_match('lower(' ~ text ~ ')', shape.unless) if shape.unless }}
{%- endmacro %}


{% macro _count_if(condition) -%}
    count(case when {{ condition }} then 1 end)
{%- endmacro %}


{# Each aggregate's value, as text. PostgreSQL selects at most 1,664 at a time. #}
{% macro _measured_together(aggregates, rows) %}
    {% set values = [] %}
    {% for batch in aggregates | batch(1000) %}
        {% set names, selected = [], [] %}
        {% for aggregate in batch %}
            {% do names.append('measure_' ~ loop.index) %}
            {% do selected.append(aggregate ~ ' as ' ~ names[-1]) %}
        {% endfor %}
        {% do values.extend(failloud._rows_as_text('select ' ~ selected | join(',\n') ~ ' from ' ~ rows, names)[0]) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}
