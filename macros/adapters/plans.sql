{# The plan that `auto` stands for, given two or more row rules. #}
{% macro _cheapest_plan(relation) %}
    {{ return(adapter.dispatch('cheapest_plan', 'failloud')(relation)) }}
{% endmacro %}

{% macro default__cheapest_plan(relation) %}
    {{ return('one_scan') }}
{% endmacro %}


{# A filter that next to no row passes. #}
{% macro _seldom(predicate) %}
    {{ return(adapter.dispatch('seldom', 'failloud')(predicate)) }}
{% endmacro %}

{% macro default__seldom(predicate) -%}
    ({{ predicate }})
{%- endmacro %}


{# The end of a SELECT whose columns the next step uses several times. #}
{% macro _computed_once() %}
    {{ return(adapter.dispatch('computed_once', 'failloud')()) }}
{% endmacro %}

{% macro default__computed_once() %}
    {{ return('') }}
{% endmacro %}
