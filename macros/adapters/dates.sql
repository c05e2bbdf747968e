{# The wall clock in `zone` of a time that _utc gave. #}
{% macro _local(utc, zone) %}
    {{ return(utc if zone == 'UTC' else adapter.dispatch('local', 'failloud')(utc, failloud._literal(zone))) }}
{% endmacro %}

{% macro default__local(utc, zone) -%}
    timezone({{ zone }}, timezone('UTC', {{ utc }}))
{%- endmacro %}


{% macro _days_between(earlier, later) %}
    {{ return(adapter.dispatch('days_between', 'failloud')(earlier, later)) }}
{% endmacro %}

{% macro default__days_between(earlier, later) -%}
    ({{ later }} - {{ earlier }})
{%- endmacro %}


{% macro _days_before(date, days) %}
    {{ return(adapter.dispatch('days_before', 'failloud')(date, days)) }}
{% endmacro %}

{% macro default__days_before(date, days) -%}
    ({{ date }} - cast({{ days }} as integer))
{%- endmacro %}


{# A date to compare with a bare time column. #}
{% macro _day_bound(date) %}
    {{ return(adapter.dispatch('day_bound', 'failloud')(date)) }}
{% endmacro %}

{# An untyped literal, which compares with a date, with any kind of timestamp, and with ISO text. #}
{% macro default__day_bound(date) -%}
    '{{ date }}'
{%- endmacro %}


{# Something that sorts as the time of day does. #}
{% macro _time_of_day(moment) %}
    {{ return(adapter.dispatch('time_of_day', 'failloud')(moment)) }}
{% endmacro %}

{% macro default__time_of_day(moment) -%}
    cast({{ moment }} as time)
{%- endmacro %}


{# Whether a time is NULL, or is text that cannot be read as one and so compares wrongly with a bound. #}
{% macro _is_undated(time) %}
    {% set is_garbled = failloud._is_garbled(time, 'timestamp') %}
    {{ return(time ~ ' is null' if is_garbled == 'false' else '(' ~ time ~ ' is null or ' ~ is_garbled ~ ')') }}
{% endmacro %}
