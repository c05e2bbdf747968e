{# `failloud report`. Each item names the macro that answers it, so that one dbt call serves them all. #}
{% macro _report_items() %}
    {{ return(failloud._for_each_item('_report_item')) }}
{% endmacro %}


{% macro _report_item(item, request) %}
    {{ return(failloud[item.macro](item, request)) }}
{% endmacro %}


{# What a test's compiled SQL finds now. #}
{% macro _offences_now(item, request) %}
    {% do failloud._expect_long_query() if execute %}
    {% set offences = [] %}
    {% for row in (failloud._top_values(item.sql, item.most) if execute else []) %}
        {% do offences.append({
            'rule_number': row.rule_number | int,
            'value': row.value,
            'rows': row.row_count | int,
            'all_rows': row.all_rows | int,
            'all_values': row.all_values | int,
            'only_warns': row.warning_only | int == 1,
        }) %}
    {% endfor %}
    {{ return(offences) }}
{% endmacro %}


{# The lines of charts.sql for some of a test's rules, with the clock where it stood at `run_at`. #}
{% macro _run_charts(item, request) %}
    {% set relations, given = failloud._requested_rules(item) %}
    {% if not execute %}
        {{ return([]) }}
    {% endif %}
    {% set members = failloud._members(item.get('members'), relations[0]) %}
    {% set window = failloud._window(item.lookback, relations[0], members, item.run_at) if item.get('lookback') else {} %}
    {% set rules = failloud._built_rules(given, relations[0], members, {'is_recent': window.get('predicate'), 'run_at': item.run_at}) %}
    {% set query = failloud._chart_queries(rules, failloud._checked(relations[0], members)) %}
    {{ return(run_query(item.ephemerals ~ query).rows | map('first') | list if query else []) }}
{% endmacro %}
