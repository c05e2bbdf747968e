{% macro spark__local(utc, zone) -%}
    convert_timezone('UTC', {{ zone }}, {{ utc }})
{%- endmacro %}


{% macro spark__days_between(earlier, later) -%}
    datediff({{ later }}, {{ earlier }})
{%- endmacro %}


{% macro spark__quote(name) %}
    {{ return('`' ~ name | replace('`', '``') ~ '`') }}
{% endmacro %}


{% macro spark__raise(message, type) -%}
    raise_error({{ message }})
{%- endmacro %}


{% macro spark__literal(text) %}
    {{ return(failloud._backslash_literal(text)) }}
{% endmacro %}


{% macro spark__utc(expr) -%}
    case typeof({{ expr }})
        when 'timestamp' then convert_timezone('UTC', cast({{ expr }} as timestamp_ntz))
        else cast({{ expr }} as timestamp_ntz)
    end
{%- endmacro %}


{% macro spark__timestamp(text) -%}
    timestamp_ntz '{{ text }}'
{%- endmacro %}


{% macro spark__double(expr) -%}
    cast({{ expr }} as double)
{%- endmacro %}


{# dbt.dateadd goes through the session's zone, and on Databricks needs a connection to compile. #}
{% macro spark__minutes_after(utc, minutes) -%}
    timestampadd(minute, {{ minutes }}, {{ utc }})
{%- endmacro %}


{% macro spark__time_of_day(moment) -%}
    date_format({{ moment }}, 'HH:mm:ss')
{%- endmacro %}


{% macro spark__is_garbled(expr, family) -%}
    {%- if family == 'json' %}false{% else -%}
    (typeof({{ expr }}) = 'string' and {{ expr }} is not null and {{ failloud._try_cast(failloud._text(expr), family) }} is null)
    {%- endif %}
{%- endmacro %}


{# get_json_object cannot spell every key, and takes malformed JSON for NULL. #}
{% macro spark__json_member(json, path, stored) -%}
    {{ 'try_element_at(from_json(' * path | length }}nullif(cast({{ json }} as string), 'null')
    {%- for name in path %}, 'map<string,string>'{{ ", map('mode', 'FAILFAST')" if loop.first }}), {{ failloud._literal(name) }}){% endfor %}
{%- endmacro %}


{% macro spark__try_cast(text, family) -%}
    try_cast({{ text }} as {{ {'integer': 'decimal(38, 0)', 'decimal': 'double'}.get(family, family) }})
{%- endmacro %}


{% macro spark__hex(binary) -%}
    hex({{ binary }})
{%- endmacro %}
