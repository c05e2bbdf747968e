{# No value has a fraction. In a column of cents, one usually means dollars. #}
{% macro whole_number(column_name) %}
    {{ return(failloud._rule('whole_number', [column_name], kwargs)) }}
{% endmacro %}


{% test whole_number(model, column_name) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.whole_number(column_name, **options)], **check_options) }}
{% endtest %}


{% macro _whole_number(rule, checked) %}
    {% set column = failloud._column(rule.columns[0]) %}
    {% set number = failloud._double(column) %}
    {{ return({'must': 'be a whole number', 'fails': failloud._unless_garbled(column, 'decimal', number ~ ' <> floor(' ~ number ~ ')')}) }}
{% endmacro %}
