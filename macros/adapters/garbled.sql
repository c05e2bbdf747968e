{#
    Whether a value is text that cannot be read as a `decimal`, a `timestamp` or `json`. A cast of it
    would stop the query, with an error that quotes it. False where the engine cannot tell.
#}
{% macro _is_garbled(expr, family) %}
    {{ return(adapter.dispatch('is_garbled', 'failloud')(expr, family)) }}
{% endmacro %}

{% macro default__is_garbled(expr, family) %}
    {% set number = failloud._try_cast(failloud._text(expr), 'decimal') %}
    {{ return('(' ~ expr ~ ' is not null and ' ~ number ~ ' is null)' if family == 'decimal' else 'false') }}
{% endmacro %}


{# `sql`, which casts `expr` to a type of `family`, or else `instead` for a value that cannot be cast. #}
{% macro _unless_garbled(expr, family, sql, instead='true') %}
    {% set is_garbled = failloud._is_garbled(expr, family) %}
    {{ return(sql if is_garbled == 'false' else 'case when %s then %s else %s end' | format(is_garbled, instead, sql)) }}
{% endmacro %}
