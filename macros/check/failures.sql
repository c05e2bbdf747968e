{# The test's rows: each rule's offending values, counted. #}
{% macro _failures(rules, checked, plan) %}
    {% set snoozed = rules | selectattr('snoozed_until') | map(attribute='number') | join(', ') %}
    {% set counted -%}
select
    case failloud_rule{% for rule in rules %} when {{ rule.number }} then '{{ rule.kind }}'{% endfor %} end as rule,
    case failloud_rule
        {%- for rule in rules %} when {{ rule.number }} then {{ failloud._literal(rule.names | join(', ')) }}{% endfor %} end as field,
    failloud_value as value,
    cast(sum(failloud_count) as {{ dbt.type_bigint() }}) as row_count,
    failloud_rule as rule_number,
    {{ 'case when failloud_rule in (' ~ snoozed ~ ') then 1 else failloud_warning end' if snoozed else 'failloud_warning' }} as warning_only
from (
{{ failloud._offences(rules, checked, plan) }}
) as offences
group by failloud_rule, failloud_value, failloud_warning
    {%- endset %}
    {% set tolerant = rules | selectattr('tolerate') | list %}
    {{ return(failloud._beyond_tolerance(counted, tolerant, checked) if tolerant else counted) }}
{% endmacro %}


{# `counted`, without the rows of each of `rules` that has few enough to tolerate. #}
{% macro _beyond_tolerance(counted, rules, checked) -%}
    {%- set exceeded, sizes = {}, [] %}
    {%- for rule in rules %}
        {%- do exceeded.update({rule.number: failloud._exceeds_tolerance(rule, 'failing_rows', 'rows_' ~ rule.number)}) %}
        {%- if '%' in rule.tolerate | string %}
            {%- do sizes.append('count(case when %s then 1 end) as rows_%s' | format(failloud._in_scope(rule, 'true'), rule.number)) %}
        {%- endif %}
    {%- endfor -%}
select rule, field, value, row_count, rule_number, warning_only
from (
select counted.*, sum(row_count) over (partition by rule_number) as failing_rows
from (
{{ counted }}
) as counted
) as totalled
{%- if sizes %}
cross join (select {{ sizes | join(', ') }} from {{ checked }} where {{ rules[0].is_recent or 'true' }}) as sizes
{%- endif %}
where case rule_number{% for number, test in exceeded.items() %} when {{ number }} then {{ test }}{% endfor %} else true end
{%- endmacro %}


{# Whether `failing` rows among `in_scope` are more than the rule tolerates. #}
{% macro _exceeds_tolerance(rule, failing, in_scope) %}
    {% set tolerate = (rule.tolerate or 0) | string | replace(' ', '') %}
    {% if modules.re.fullmatch('[0-9]+', tolerate) %}
        {{ return(failing ~ ' > ' ~ tolerate) }}
    {% elif modules.re.fullmatch('[0-9]*[.]?[0-9]+%', tolerate) and tolerate[:-1] | float <= 100 %}
        {{ return('%s * 100 > %s * %s' | format(failing, tolerate[:-1], in_scope)) }}
    {% endif %}
    {% do exceptions.raise_compiler_error(
        "failloud: tolerate takes a number of rows, such as 10, or a share, such as '1%', not '" ~ rule.tolerate ~ "'."
    ) %}
{% endmacro %}
