{#
    How a `failloud` command talks to the package. It runs `dbt show --inline` with a call of one of
    these macros. Its request is JSON in environment variables, where dbt renders no Jinja.
#}
{% macro _request() %}
    {% if failloud._is_dbt_2() and flags.WHICH == 'show' %}
        {# This is the parse, so no hook has fired yet. #}
        {% do failloud._tell('needs_operation', true) %}
        {% do exceptions.raise_compiler_error('failloud: on dbt 2, upgrade the `failloud` command to the version of its package.') %}
    {% endif %}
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


{# The relations that a requested test reads, its own first, and its rules. #}
{% macro _requested_rules(test) %}
    {% set relations, rules = [failloud._requested_relation(test.relation)], [] %}
    {% for call in test.rules %}
        {% if call.arguments.to %}
            {% do relations.append(failloud._requested_relation(call.arguments.to)) %}
            {% do call.arguments.update({'to': relations[-1]}) %}
        {% endif %}
        {% if call.arguments.reads %}
            {% for named in call.arguments.reads %}
                {% do relations.append(failloud._requested_relation(named)) %}
            {% endfor %}
            {% do call.arguments.update({'reads': relations[-(call.arguments.reads | length):]}) %}
        {% endif %}
        {% do rules.append(failloud[call.macro](**call.arguments)) %}
    {% endfor %}
    {{ return([relations, rules]) }}
{% endmacro %}


{#
    Tells what `macro` gives for each of the request's `items`. Jinja cannot catch an error, so the command
    blames the item after the last result, and asks again for the rest.
#}
{% macro _for_each_item(macro) %}
    {% set request = failloud._request() %}
    {% if execute %}
        {% do run_query('select 1') %}
        {% do failloud._tell('connected', true) %}
    {% endif %}
    {% for item in request['items'] %}
        {% set result = failloud[macro](item, request) %}
        {% do failloud._tell('result', result) if execute %}
    {% endfor %}
    {{ return(failloud._deferred_query([])) }}
{% endmacro %}


{% macro _tell(topic, content) %}
    {% do log('failloud ' ~ topic ~ ': ' ~ tojson(content), info=true) %}
{% endmacro %}


{#
    Runs `query`, whose `columns` the command receives as text. dbt supplies an ephemeral model only
    to the inline query itself, so a query of one joins the list `deferred`, for _deferred_query.
#}
{% macro _answer(query, columns, relations, deferred) %}
    {% if relations | selectattr('is_cte') | list %}
        {% do deferred.append(failloud._as_text(query, columns)) %}
    {% else %}
        {% do failloud._tell('rows', failloud._rows_as_text(query, columns)) %}
    {% endif %}
{% endmacro %}


{% macro _rows_as_text(query, columns) %}
    {% set rows = [] %}
    {% for row in run_query(failloud._as_text(query, columns)).rows %}
        {% do rows.append(row.values() | list) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro _as_text(query, columns) -%}
    select {% for name in columns %}{{ failloud._text(name) }} as column_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    from (
{{ query }}
    ) as answer
{%- endmacro %}


{% macro _deferred_query(deferred) %}
    {{ return(deferred | join('\nunion all\n') or 'select one from (select 1 as one) as nothing where false') }}
{% endmacro %}


{# On dbt 2 the command runs this instead, since `dbt show` would fire the project's hooks. #}
{% macro _operation(name) %}
    {% set query, ids = failloud[name](), [] %}
    {% for id, node in graph.nodes.items() if '__dbt__cte__' ~ node.alias ~ ' ' in query %}
        {% do ids.append(id) %}
    {% endfor %}
    {% set ctes = failloud._rendered_ephemerals(ids, {}).values() | join(', ') %}
    {% do failloud._tell('rows', run_query(('with ' ~ ctes ~ '\n' if ctes else '') ~ query).rows | map('list') | list) %}
{% endmacro %}
