{#
    The queries behind the charts of a test's built `rules`. Each yields `failloud_line`, whose parts
    are joined by | and begin with the rule's number. Only the last part holds a user's text.

        a guard's day     rule | number, share or hidden | day | verdict | reading | low | high | title
        a list's value    rule | value or hidden_value | rows | 1 if unlisted | number of values | value

    One column lets a command put the lines in an answer of any width.
#}
{% macro _chart_queries(rules, checked) %}
    {% set queries = failloud._daily_queries(rules, checked, is_charted=true) %}
    {% for rule in rules if rule.kind == 'one_of' and rule.fails %}
        {% do queries.append(failloud._charted_values(rule, checked)) %}
    {% endfor %}
    {% set selects = [] %}
    {% for query in queries %}
        {% do selects.append('select failloud_line from (\n' ~ query ~ '\n) as chart_' ~ loop.index) %}
    {% endfor %}
    {{ return(selects | join('\nunion all\n')) }}
{% endmacro %}


{# The ten commonest listed values and the ten commonest others, among the rows that the rule judges. #}
{% macro _charted_values(rule, checked) -%}
    {%- set is_judged = rule.is_recent or 'true' %}
    {%- if rule.replay %}
        {%- set is_judged = '%s and %s between 0 and %s' | format(rule.replay.is_near, rule.replay.age, rule.replay.days - 1) %}
    {%- endif -%}
select {{ failloud._chart_line([
    rule.number, "'value'" if rule.shows_values else "'hidden_value'", 'hits', 'is_unlisted', 'kinds', 'held',
]) }} as failloud_line
from (
    select counted.*, count(*) over () as kinds, row_number() over (partition by is_unlisted order by hits desc, held) as place
    from (
        select held, is_unlisted, count(*) as hits
        from (
            select
                {{ failloud._value(rule) if rule.shows_values else failloud._text("''") }} as held,
                case when {{ rule.fails }} then 1 else 0 end as is_unlisted
            from {{ checked }}
            where {{ is_judged }} and {{ failloud._in_scope(rule, failloud._column(rule.columns[0]) ~ ' is not null') }}
        ) as marked
        group by held, is_unlisted
    ) as counted
) as placed
where place <= 10
{%- endmacro %}


{% macro _chart_line(parts) -%}
    {%- for part in parts %}coalesce({{ failloud._text(part) }}, ''){{ " || '|' || " if not loop.last }}{% endfor %}
{%- endmacro %}
