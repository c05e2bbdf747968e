{# Why the engine would refuse `query`, or '' if it would not. None where it cannot say without failing. #}
{% macro _refusal(query) %}
    {{ return(adapter.dispatch('refusal', 'failloud')(query)) }}
{% endmacro %}

{% macro default__refusal(query) %}
    {{ return(none) }}
{% endmacro %}
