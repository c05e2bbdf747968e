{# _column_paths on DuckDB, with items[].sku too. It is asked itself, since dbt 2's adapter knows no members. #}
{% macro _described_paths(rows, prefix='') %}
    {% set paths = {} %}
    {% for column in failloud._exact_types(rows).values() %}
        {% set path = prefix ~ column.name %}
        {% set struct = modules.re.search('(?s)^(STRUCT[(].*[)])((?:\\[\\])*)$', column.type) %}
        {% if struct %}
            {% set members = '(select unnest(cast(null as ' ~ struct.group(1) ~ ')))' %}
            {% do paths.update(failloud._described_paths(members, path ~ (struct.group(2) or '') ~ '.')) %}
        {% else %}
            {% do paths.update({path | lower: path}) %}
        {% endif %}
    {% endfor %}
    {{ return(paths) }}
{% endmacro %}


{% macro _described_selection() %}
    {% do run_query(config.get('sql_header')) if config.get('sql_header') %}
    {{ return(failloud._described_paths('(\n' ~ model.compiled_code ~ '\n)')) }}
{% endmacro %}
