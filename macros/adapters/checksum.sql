{# A whole number that depends on all of a text, and of which many can be summed. #}
{% macro _hash_number(text) %}
    {{ return(adapter.dispatch('hash_number', 'failloud')(text)) }}
{% endmacro %}

{% macro default__hash_number(text) -%}
    {%- for place in range(8) -%}
    {{ ' + ' if place }}{{ 16 ** place }} * cast({{ dbt.position('substr(' ~ dbt.hash(text) ~ ', ' ~ (place + 1) ~ ', 1)', "'123456789abcdef'") }} as {{ dbt.type_bigint() }})
    {%- endfor %}
{%- endmacro %}


{# A float as text, without the last digits, which depend on the order of a sum. #}
{% macro _rounded_text(number) %}
    {% set steady = 'case when abs(%s) < 1e-9 then 0 else %s end' | format(number, failloud._double(number)) %}
    {{ return(adapter.dispatch('rounded_text', 'failloud')(steady)) }}
{% endmacro %}

{% macro default__rounded_text(number) %}
    {{ return(failloud._figure(failloud._finite(number), 5)) }}
{% endmacro %}
