{# Each of a key's `columns` as text. A binary one is in lower-case hex. #}
{% macro _key_texts(columns, relation) %}
    {{ return(adapter.dispatch('key_texts', 'failloud')(columns, relation)) }}
{% endmacro %}

{# Some engines refuse a query that so much as mentions a cast of binary to text, so the catalog decides. #}
{% macro default__key_texts(columns, relation) %}
    {% set binary, texts = [], [] %}
    {% for found in failloud._catalogued(relation) if failloud._family(found.data_type) == 'binary' %}
        {% do binary.append(found.name | lower) %}
    {% endfor %}
    {% for column in columns %}
        {% set sql = failloud._column(column) %}
        {% do texts.append(failloud._hex(sql) if failloud._unquoted(column) | lower in binary else failloud._readable(sql)) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}


{% macro _hex(binary) %}
    {{ return('lower(' ~ adapter.dispatch('hex', 'failloud')(binary) ~ ')') }}
{% endmacro %}

{% macro default__hex(binary) -%}
    to_hex({{ binary }})
{%- endmacro %}
