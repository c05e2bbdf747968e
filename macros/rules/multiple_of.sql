{# Every number is a whole multiple of `value`, to nine decimal places. #}
{% macro multiple_of(column_name, value) %}
    {{ return(failloud._rule('multiple_of', [column_name], kwargs, {'value': value})) }}
{% endmacro %}


{% test multiple_of(model, column_name, value) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.multiple_of(column_name, value, **options)], **check_options) }}
{% endtest %}


{% macro _multiple_of(rule, checked) %}
    {% if not modules.re.fullmatch('[0-9]*[.]?[0-9]+([eE][-+]?[0-9]+)?', rule.value | string) or rule.value | float < 1e-9 %}
        {% do exceptions.raise_compiler_error("failloud: multiple_of takes a number above 0, not '" ~ rule.value ~ "'.") %}
    {% endif %}

    {# Through text, a float becomes the decimal that it prints as. NaN, and what no decimal holds, fail. #}
    {% set column = failloud._column(rule.columns[0]) %}
    {% set exact = 'numeric' if target.type == 'bigquery' else 'decimal(38, 9)' %}
    {% set fails -%}
    case when abs({{ failloud._double(column) }}) < 1e28
        then mod(cast({{ failloud._text(column) }} as {{ exact }}), cast('{{ rule.value }}' as {{ exact }})) <> 0
        else {{ column }} is not null end
    {%- endset %}
    {{ return({'must': 'be a multiple of ' ~ rule.value, 'fails': failloud._unless_garbled(column, 'decimal', fails)}) }}
{% endmacro %}
