{#
    `failloud learn`, last: guards replayed on past days, as `backtest` does, or a contract's rules run as
    its test would be. Each row is a rule's number, the day, the grade, a value and its rows.
#}
{% macro _trial() %}
    {{ return(failloud._for_each_item('_trial_of')) }}
{% endmacro %}


{% macro _trial_of(item, request) %}
    {% set relations, rules = failloud._requested_rules(item) %}
    {% if not execute %}
        {{ return(none) }}
    {% elif item.replay %}
        {% set query = failloud._replay(0, relations[0], {}, rules, item.calendar, item.replay) %}
    {% else %}
        {% set relation = failloud._learnt_rows(relations[0], item.scope) %}
        {% set query -%}
        select rule_number as failloud_rule, {{ failloud._text('null') }} as failloud_day, min(warning_only) as failloud_grade,
            min(broken.value) as failloud_value, sum(row_count) as failloud_count
        from (
{{ failloud._test_sql(relation, rules, none, none, item.get('lookback'), none, item.get('members')) }}
        ) as broken
        group by rule_number
        {%- endset %}
    {% endif %}
    {% set columns = ['failloud_rule', 'failloud_day', 'failloud_grade', 'failloud_value', 'failloud_count'] %}
    {{ return(failloud._rows_as_text(query, columns) if query else []) }}
{% endmacro %}
