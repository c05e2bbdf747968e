{# Any text as a string literal. #}
{% macro _literal(text) %}
    {{ return(adapter.dispatch('literal', 'failloud')(text)) }}
{% endmacro %}

{% macro default__literal(text) %}
    {{ return("'" ~ text | replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro _backslash_literal(text) %}
    {% set escaped = text | replace('\\', '\\\\') | replace("'", "\\'") %}
    {{ return("'" ~ escaped | replace('\n', '\\n') | replace('\r', '\\r') ~ "'") }}
{% endmacro %}


{# Any expression as text. #}
{% macro _text(expr) %}
    {{ return(adapter.dispatch('text', 'failloud')(expr)) }}
{% endmacro %}

{% macro default__text(expr) %}
    {{ return('cast(' ~ expr ~ ' as ' ~ dbt.type_string() ~ ')') }}
{% endmacro %}


{# A column's value as text, spelt as people write it. #}
{% macro _readable(expr) %}
    {{ return(adapter.dispatch('readable', 'failloud')(expr)) }}
{% endmacro %}

{% macro default__readable(expr) %}
    {{ return(failloud._text(expr)) }}
{% endmacro %}


{# A boolean as 'true' or 'false'. Redshift cannot cast one to text. #}
{% macro _boolean_text(expr) %}
    {{ return(adapter.dispatch('boolean_text', 'failloud')(expr)) }}
{% endmacro %}

{% macro default__boolean_text(expr) %}
    {{ return(failloud._text(expr)) }}
{% endmacro %}
