{% macro duckdb__full_match(text, pattern) -%}
    regexp_full_match({{ text }}, {{ failloud._literal(pattern) }})
{%- endmacro %}


{% macro duckdb__raise(message, type) -%}
    error({{ message }})
{%- endmacro %}


{# Text is read too, and a plain cast would drop its offset. The planner settles typeof beforehand. #}
{% macro duckdb__utc(expr) -%}
    case
        when typeof({{ expr }}) = 'TIMESTAMP WITH TIME ZONE'
            or typeof({{ expr }}) = 'VARCHAR' and regexp_matches(cast({{ expr }} as varchar), ':.*[-+]')
        then timezone('UTC', cast({{ expr }} as timestamptz))
        else cast({{ expr }} as timestamp)
    end
{%- endmacro %}


{# The planner drops this for a type that has no NaN, so a column's statistics can answer the bound beside it. #}
{% macro duckdb__is_nan(number) -%}
    (typeof({{ number }}) in ('FLOAT', 'DOUBLE') and isnan({{ failloud._double(number) }}))
{%- endmacro %}


{% macro duckdb__now() -%}
    timezone('UTC', current_timestamp)
{%- endmacro %}


{#
    Where a filter reaches stored columns, their statistics and dictionaries answer it, which they
    cannot do for an OR of many. Behind a join or a CSV reader, each rule would pay for the work again.
#}
{% macro duckdb__cheapest_plan(relation) %}
    {% if relation is string or flags.WHICH not in ['build', 'retry', 'test'] %}
        {{ return('one_scan') }}
    {% endif %}
    {% set kinds = run_query(
        'select table_type from system.information_schema.tables'
        ~ ' where lower(table_schema) = ' ~ failloud._literal(relation.schema | lower)
        ~ ' and lower(table_name) = ' ~ failloud._literal(relation.identifier | lower)
        ~ ' and lower(table_catalog) = ' ~ failloud._literal(relation.database | lower)
    ).columns[0].values() %}
    {% if 'VIEW' not in kinds %}
        {{ return('per_rule' if kinds else 'one_scan') }}
    {% endif %}
    {% set steps = modules.re.findall('"name": *"(\\w+)', run_query('explain (format json) from ' ~ relation)[0][1]) %}
    {% set is_plain = not steps | reject('in', ['SEQ_SCAN', 'PARQUET_SCAN', 'READ_PARQUET', 'PROJECTION']) | list %}
    {{ return('per_rule' if is_plain else 'one_scan') }}
{% endmacro %}


{% macro duckdb__is_garbled(expr, family) -%}
    {%- set type = 'double' if family == 'decimal' else family -%}
    (typeof({{ expr }}) = 'VARCHAR' and {{ expr }} is not null and try_cast(cast({{ expr }} as varchar) as {{ type }}) is null)
{%- endmacro %}


{# A dot would read JSON too, and leave its strings in quotes. #}
{% macro duckdb__struct_member(struct, name) -%}
    struct_extract({{ struct }}, {{ failloud._literal(name) }})
{%- endmacro %}


{# A JSON pointer can spell any key. #}
{% macro duckdb__json_member(json, path, stored) -%}
    {%- set pointer = '/' ~ path | map('replace', '~', '~0') | map('replace', '/', '~1') | join('/') -%}
    json_extract_string(cast({{ json }} as json), {{ failloud._literal(pointer) }})
{%- endmacro %}


{% macro duckdb__hash_number(text) -%}
    hash({{ text }})
{%- endmacro %}


{% macro duckdb__rounded_text(number) -%}
    printf('%.9e', {{ number }})
{%- endmacro %}


{# Text is the one type that everything casts to, and a blob comes back from it whole. #}
{% macro duckdb__key_texts(columns, relation) %}
    {% set texts = [] %}
    {% for column in columns %}
        {% set sql = failloud._column(column) %}
        {% set text = failloud._text(sql) %}
        {% do texts.append("case when typeof(" ~ sql ~ ") = 'BLOB' then lower(hex(try_cast(" ~ text ~ " as blob))) else " ~ text ~ " end") %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}


{# A sound plan may hold something that has no JSON, which is another type of error. #}
{% macro duckdb__refusal(query) %}
    {% set plan = 'json_serialize_plan(' ~ failloud._literal(query) ~ ')' %}
    {% set error = run_query("select plan ->> 'error_type', plan ->> 'error_message' from (select " ~ plan ~ ' as plan)')[0] %}
    {{ return(error[1] if error[0] in ['parser', 'catalog', 'binder', 'conversion', 'io'] else '') }}
{% endmacro %}
