{% macro postgres__full_match(text, pattern) -%}
    ({{ text }} ~ {{ failloud._literal('^(?:' ~ pattern ~ ')$') }})
{%- endmacro %}


{# Adding an interval makes a date a timestamp, and refuses text, which the session's DateStyle would read. #}
{% macro postgres__utc(expr) -%}
    case when pg_typeof({{ expr }}) = 'timestamptz'::regtype
        then timezone('UTC', cast({{ expr }} as timestamptz))
        else cast({{ expr }} + interval '0' as timestamp)
    end
{%- endmacro %}


{# PostgreSQL expects many rows to pass a long OR, and then spends seconds on JIT. It expects few to pass this. #}
{% macro postgres__selective_filter(predicate) -%}
    case when {{ predicate }} then 1 end = 1
{%- endmacro %}


{# Without an OFFSET, PostgreSQL pastes a column's expression into each of its uses, and guesses badly at a filter on it. #}
{% macro postgres__computed_once() %}
    {{ return(' offset 0') }}
{% endmacro %}


{# JIT would take longer to compile the query than to run it. The setting ends with the test's transaction. #}
{% macro postgres__expect_long_query() %}
    {% do run_query("select set_config(name, 'off', true) from pg_settings where name = 'jit'") %}
{% endmacro %}


{% macro postgres__struct_member(struct, name) -%}
    ({{ struct }}).{{ failloud._quote(name) }}
{%- endmacro %}


{% macro postgres__json_member(json, path, stored) -%}
    (cast({{ json }} as jsonb){% for name in path %} {{ '->>' if loop.last else '->' }} {{ failloud._literal(name) }}{% endfor %})
{%- endmacro %}


{% macro postgres__try_cast(text, family) -%}
    {%- set types = {'integer': 'decimal(38, 0)', 'decimal': 'numeric', 'date': 'date', 'timestamp': 'timestamptz'} -%}
    cast({{ text }} as {{ types[family] }})
{%- endmacro %}


{# There is no safe cast, but a number can be told by its form. #}
{% macro postgres__is_garbled(expr, family) -%}
    {%- if family != 'decimal' %}false{% else -%}
    (pg_typeof({{ expr }}) in ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype)
        and cast({{ expr }} as text) !~ '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})? *$' and {{ expr }} is not null)
    {%- endif %}
{%- endmacro %}


{% macro postgres__hash_number(text) -%}
    hashtextextended({{ text }}, 0)
{%- endmacro %}


{% macro postgres__rounded_text(number) -%}
    to_char({{ number }}, '9.999999999EEEE')
{%- endmacro %}


{# As text, a bytea is its hex after a prefix of two characters. #}
{% macro postgres__key_texts(columns, relation) %}
    {% set texts = [] %}
    {% for column in columns %}
        {% set sql = failloud._column(column) %}
        {% set text = failloud._text(sql) %}
        {% do texts.append("case when pg_typeof(" ~ sql ~ ") = 'bytea'::regtype then substr(" ~ text ~ ", 3) else " ~ text ~ " end") %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}
