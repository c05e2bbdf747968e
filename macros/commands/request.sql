{#
    How a `failloud` command talks to the package. It runs `dbt show --inline` with a call of one of
    these macros. Its request is JSON in environment variables, where dbt renders no Jinja.
#}
{% macro _request() %}
    {% set parts = [] %}
    {% for n in range(env_var('FAILLOUD_REQUEST_PARTS') | int) %}
        {% do parts.append(env_var('FAILLOUD_REQUEST_' ~ n)) %}
    {% endfor %}
    {{ return(fromjson(parts | join)) }}
{% endmacro %}


{# Call this while dbt parses too, so that it learns what the command reads. #}
{% macro _requested_relation(named) %}
    {% if named.source %}
        {{ return(source(named.source, named.name)) }}
    {% endif %}
    {% set names = [named.package, named.name] if named.get('package') else [named.name] %}
    {{ return(ref(*names) if named.get('version') is none else ref(*names, version=named.version)) }}
{% endmacro %}


{% macro _tell(topic, content) %}
    {% do log('failloud ' ~ topic ~ ': ' ~ tojson(content), info=true) %}
{% endmacro %}


{#
    Runs `query`, whose `columns` the command receives as text. dbt supplies an ephemeral model only
    to the inline query itself, so a query of one joins the list `deferred`, for _deferred_query.
#}
{% macro _answer(query, columns, relations, deferred) %}
    {% set as_text -%}
    select {% for name in columns %}{{ failloud._text(name) }} as column_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    from (
{{ query }}
    ) as answer
    {%- endset %}
    {% if relations | selectattr('is_cte') | list %}
        {% do deferred.append(as_text) %}
    {% else %}
        {% set rows = [] %}
        {% for row in run_query(as_text).rows %}
            {% do rows.append(row.values() | list) %}
        {% endfor %}
        {% do failloud._tell('rows', rows) %}
    {% endif %}
{% endmacro %}


{% macro _deferred_query(deferred) %}
    {{ return(deferred | join('\nunion all\n') or 'select one from (select 1 as one) as nothing where false') }}
{% endmacro %}
