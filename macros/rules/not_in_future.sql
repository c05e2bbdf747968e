{# No date or timestamp is later than the present. #}
{% macro not_in_future(column_name) %}
    {{ return(failloud._rule('not_in_future', [column_name], kwargs)) }}
{% endmacro %}


{% test not_in_future(model, column_name) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.not_in_future(column_name, **options)], **check_options) }}
{% endtest %}


{% macro _not_in_future(rule, checked) %}
    {% set column = failloud._column(rule.columns[0]) %}
    {% set clock = failloud._morning_after(rule.replay.calendar, rule.replay.age) if rule.replay else failloud._clock() %}
    {{ return({
        'must': 'not be in the future',
        'fails': failloud._unless_garbled(column, 'timestamp', failloud._utc(column) ~ ' > ' ~ clock),
        'skipped': failloud._time_rules_off(),
    }) }}
{% endmacro %}
