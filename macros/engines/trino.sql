{% macro trino__local(utc, zone) -%}
    at_timezone(with_timezone({{ utc }}, 'UTC'), {{ zone }})
{%- endmacro %}


{% macro trino__days_between(earlier, later) -%}
    date_diff('day', {{ earlier }}, {{ later }})
{%- endmacro %}


{% macro trino__days_before(date, days) -%}
    date_add('day', -{{ days }}, {{ date }})
{%- endmacro %}


{# Trino does not read text as a date unless told to. #}
{% macro trino__day_bound(date) -%}
    date '{{ date }}'
{%- endmacro %}


{% macro trino__percentile(expr, fraction) -%}
    approx_percentile({{ expr }}, {{ fraction }})
{%- endmacro %}


{% macro trino__raise(message, type) -%}
    fail({{ message }})
{%- endmacro %}


{# A plain cast keeps a zoned time's wall clock, and a plain `timestamp` rounds to milliseconds. #}
{% macro trino__utc(expr) -%}
    case
        when typeof({{ expr }}) like '%with time zone'
        then cast(at_timezone(cast({{ expr }} as timestamp(6) with time zone), 'UTC') as timestamp(6))
        else cast({{ expr }} as timestamp(6))
    end
{%- endmacro %}


{% macro trino__now() -%}
    cast(at_timezone(current_timestamp(6), 'UTC') as timestamp(6))
{%- endmacro %}


{# json_extract_scalar gives NULL for an object or an array, and for text that json_parse would refuse. #}
{% macro trino__json_member(json, path, stored) -%}
    {%- set keys = path | map('replace', '\\', '\\\\') | map('replace', '"', '\\"') | join('"]["') %}
    {%- set arguments = ('json_parse(' ~ json ~ ')' if stored and stored != 'json' else json) ~ ', ' ~ failloud._literal('$["' ~ keys ~ '"]') -%}
    coalesce(json_extract_scalar({{ arguments }}), nullif(json_format(json_extract({{ arguments }})), 'null'))
{%- endmacro %}
