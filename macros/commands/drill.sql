{# `failloud drill`, first: learn's survey, with every column's type, and the age of a row by each time. #}
{% macro _drill_survey() %}
    {{ return(failloud._for_each_item('_drill_survey_of')) }}
{% endmacro %}


{% macro _drill_survey_of(item, request) %}
    {% set survey = failloud._survey_of(item, request) %}
    {% if not execute %}
        {{ return(none) }}
    {% endif %}
    {% set relation = failloud._requested_relation(item.relation) %}
    {% set checked, calendar = failloud._aliased(relation, 'checked'), failloud._learning_calendar(item.zone) %}
    {% set types, columns, ages = {}, [], {} %}
    {% for found in failloud._columns_of(relation, checked) %}
        {% do types.update({found.name: found.data_type}) %}
    {% endfor %}
    {% for name in failloud._column_names('select * from ' ~ checked) %}
        {% set type, quoted = types.get(name, 'struct'), failloud._quote(name) %}
        {% do columns.append({'name': name, 'quoted': quoted, 'type': type, 'family': failloud._family(type)}) %}
        {% if name in survey.days | map('first') %}
            {% do ages.update({name: failloud._age(calendar, failloud._moment_of(calendar, 'checked.' ~ quoted))}) %}
        {% endif %}
    {% endfor %}
    {{ return(dict(survey, all_columns=columns, ages=ages)) }}
{% endmacro %}


{# Then each query's columns, and an aggregate that tells whether its rows have changed. #}
{% macro _drill_shape() %}
    {{ return(failloud._for_each_item('_drill_shape_of')) }}
{% endmacro %}


{% macro _drill_shape_of(item, request) %}
    {% if not execute %}
        {{ return(none) }}
    {% endif %}
    {% set query, floats, cells = failloud._drill_query(item, request), [], [] %}
    {% for column in adapter.get_column_schema_from_query(query ~ ' where false limit 0') %}
        {% do floats.append(column.name) if modules.re.fullmatch('(float|double|real)[\\w ]*', column.dtype | lower) %}
    {% endfor %}
    {% set names = failloud._column_names(query) %}
    {% for name in names %}
        {% set cell = 'checked.' ~ failloud._quote(name) %}
        {% do cells.append('coalesce(' ~ (failloud._rounded_text(cell) if name in floats else failloud._text(cell)) ~ ", '<null>')") %}
    {% endfor %}
    {% set total = 'coalesce(sum(' ~ failloud._hash_number(cells | join(" || '|' || ")) ~ '), 0)' %}
    {{ return({'columns': names, 'checksum': failloud._text('count(*)') ~ " || ':' || " ~ failloud._text(total)}) }}
{% endmacro %}


{# Last, the verdicts and checksums of imagined builds. #}
{% macro _drill_results() %}
    {% do failloud._expect_long_query() if execute %}
    {{ return(failloud._for_each_item('_drill_results_of')) }}
{% endmacro %}


{% macro _drill_results_of(item, request) %}
    {{ return(run_query(failloud._drill_query(item, request)).rows | map('list') | list if execute else none) }}
{% endmacro %}


{% macro _drill_query(numbers, request) %}
    {% set pieces = [] %}
    {% for number in numbers %}
        {% do pieces.append(request.pieces[number]) %}
    {% endfor %}
    {{ return(pieces | join) }}
{% endmacro %}


{# Adapters list a struct's members in its place. A result has the struct itself, except in dbt 2. #}
{% macro _column_names(query) %}
    {% if target.type == 'duckdb' %}
        {{ return(run_query('describe ' ~ query).rows | map('first') | list) }}
    {% endif %}
    {{ return(run_query(query ~ ' where false limit 0').column_names | list) }}
{% endmacro %}
