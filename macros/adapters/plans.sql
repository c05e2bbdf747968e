{# The plan that `auto` stands for, given two or more row rules. #}
{% macro _cheapest_plan(relation) %}
    {{ return(adapter.dispatch('cheapest_plan', 'failloud')(relation)) }}
{% endmacro %}

{% macro default__cheapest_plan(relation) %}
    {{ return('one_scan') }}
{% endmacro %}


{# A filter that next to no row passes. #}
{% macro _selective_filter(predicate) %}
    {{ return(adapter.dispatch('selective_filter', 'failloud')(predicate)) }}
{% endmacro %}

{% macro default__selective_filter(predicate) -%}
    ({{ predicate }})
{%- endmacro %}


{# The end of a SELECT that the planner must not merge with the next step. #}
{% macro _computed_once() %}
    {{ return(adapter.dispatch('computed_once', 'failloud')()) }}
{% endmacro %}

{% macro default__computed_once() %}
    {{ return('') }}
{% endmacro %}


{# Called before a query with very many expressions, most of which see only a few rows. #}
{% macro _expect_long_query() %}
    {% do adapter.dispatch('expect_long_query', 'failloud')() if flags.WHICH in ['build', 'retry', 'show', 'test'] %}
{% endmacro %}

{% macro default__expect_long_query() %}
{% endmacro %}


{# A query of fixed `rows`, each a list of SQL for the columns `names`. #}
{% macro _constant_rows(names, rows) %}
    {{ return(adapter.dispatch('constant_rows', 'failloud')(names, rows)) }}
{% endmacro %}

{% macro default__constant_rows(names, rows) -%}
    select {% for name in names %}{{ rows[0][loop.index0] }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    {%- for row in rows[1:] %} union all select {{ row | join(', ') }}{% endfor %}
{%- endmacro %}


{# A query of one column, `name`, with a row for each of `numbers`. #}
{% macro _number_rows(name, numbers) %}
    {{ return(failloud._constant_rows([name], numbers | batch(1) | list)) }}
{% endmacro %}
