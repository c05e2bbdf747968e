{# The column is never NULL, nor a member where what holds it is there. No other rule fails a NULL. #}
{% macro required(column_name) %}
    {{ return(failloud._rule('required', [column_name], kwargs)) }}
{% endmacro %}


{% test required(model, column_name) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.required(column_name, **options)], **check_options) }}
{% endtest %}


{% macro _required(rule, checked) %}
    {% set member = rule.members.get(rule.names[0]) %}
    {% set is_held = ' and ' ~ member.holder ~ ' is not null' if member else '' %}
    {{ return({'must': 'not be NULL', 'fails': failloud._column(rule.columns[0]) ~ ' is null' ~ is_held, 'is_valueless': true}) }}
{% endmacro %}
