{# dbt.type_float() has only four bytes on some engines. #}
{% macro _double(expr) %}
    {{ return(adapter.dispatch('double', 'failloud')(expr)) }}
{% endmacro %}

{% macro default__double(expr) -%}
    cast({{ expr }} as double precision)
{%- endmacro %}


{# A double, or NULL for NaN, infinity and what is as good as infinite. No engine has NaN below a number. #}
{% macro _finite(number) -%}
    case when abs({{ number }}) <= 1e30 then {{ number }} end
{%- endmacro %}


{% macro _is_nan(number) %}
    {{ return(adapter.dispatch('is_nan', 'failloud')(number)) }}
{% endmacro %}

{# Some engines put NaN above infinity, and others nowhere. Its text tells, and only huge numbers are spelt out. #}
{% macro default__is_nan(number) -%}
    (not (abs({{ failloud._double(number) }}) <= 1e30) and lower({{ failloud._text(number) }}) like '%nan')
{%- endmacro %}


{# An aggregate: the value below which `fraction` of the others lie. #}
{% macro _percentile(expr, fraction) %}
    {{ return(adapter.dispatch('percentile', 'failloud')(failloud._double(expr), fraction)) }}
{% endmacro %}

{% macro default__percentile(expr, fraction) -%}
    percentile_cont({{ fraction }}) within group (order by {{ expr }})
{%- endmacro %}


{# One of several percentiles for each of `keys`: an aggregate, and any column called `name` that it needs. #}
{% macro _percentile_steps(expr, fraction, name, keys) %}
    {{ return(adapter.dispatch('percentile_steps', 'failloud')(expr, fraction, name, keys)) }}
{% endmacro %}

{% macro default__percentile_steps(expr, fraction, name, keys) %}
    {{ return([failloud._percentile(expr, fraction), none]) }}
{% endmacro %}


{# A number as text, to so many decimal places. #}
{% macro _figure(number, places=2) %}
    {{ return(adapter.dispatch('figure', 'failloud')(number, places)) }}
{% endmacro %}

{% macro default__figure(number, places) %}
    {{ return(failloud._text('cast(' ~ number ~ ' as decimal(36, ' ~ places ~ '))')) }}
{% endmacro %}
