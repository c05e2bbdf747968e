{# A condition is not false for any row. A failure shows the values of the columns named. #}
{% macro holds(column_name=none, condition=none, column_names=none, reads=[]) %}
    {% set shown = column_names or column_name %}
    {{ return(failloud._rule('holds', failloud._listed(shown) if shown else none, kwargs, {'condition': condition, 'reads': reads})) }}
{% endmacro %}


{% test holds(model, column_name=none, condition=none, column_names=none, reads=[]) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.holds(column_name, condition, column_names, reads, **options)], **check_options) }}
{% endtest %}


{% macro _holds(rule, checked) %}
    {% if rule.condition is not string or not rule.condition | trim %}
        {% do exceptions.raise_compiler_error("failloud: holds needs `condition`, SQL such as 'ended_at >= started_at'.") %}
    {% endif %}

    {# These are always true. They make the engine report a missing column in the words that _columns_present knows. #}
    {% set terms = [] %}
    {% for column in rule.columns %}
        {% do terms.append('(' ~ failloud._column(column) ~ ' is null or true)') %}
    {% endfor %}
    {% do terms.append('not (' ~ failloud._with_relations(rule.condition, rule) ~ '\n    )') %}
    {{ return({
        'must': 'satisfy ' ~ failloud._cited(rule.condition, rule),
        'fails': terms | join(' and '),
        'is_valueless': not rule.columns,
        'shows_nulls': true,
        'has_subquery': rule.reads | length > 0,
    }) }}
{% endmacro %}
