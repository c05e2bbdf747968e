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
{% macro postgres__seldom(predicate) -%}
    case when {{ predicate }} then 1 end = 1
{%- endmacro %}


{# Without an OFFSET, PostgreSQL pastes a column's expression into each of its uses. #}
{% macro postgres__computed_once() %}
    {{ return(' offset 0') }}
{% endmacro %}
