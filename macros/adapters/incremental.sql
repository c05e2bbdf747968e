{# An incremental model's SQL as a query with the same columns, which needs nothing that dbt sets up for it. #}
{% macro _standalone(sql) %}
    {{ return(adapter.dispatch('standalone', 'failloud')(sql)) }}
{% endmacro %}

{% macro default__standalone(sql) %}
    {{ return(sql) }}
{% endmacro %}


{# The columns that this model must select, although its table does not list them. #}
{% macro _unstored_columns() %}
    {{ return(adapter.dispatch('unstored_columns', 'failloud')()) }}
{% endmacro %}

{% macro default__unstored_columns() %}
    {{ return([]) }}
{% endmacro %}
