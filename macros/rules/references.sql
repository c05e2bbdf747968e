{# Every key, of one column or several, exists in the columns `field` of the relation `to`. #}
{% macro references(column_name=none, to=none, field=none, column_names=none) %}
    {{ return(failloud._rule('references', failloud._listed(column_names or column_name), kwargs, {'to': to, 'field': field})) }}
{% endmacro %}


{% test references(model, column_name=none, to=none, field=none, column_names=none) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.references(column_name, to, field, column_names, **options)], **check_options) }}
{% endtest %}


{% macro _references(rule, checked) %}
    {% set fields = failloud._listed(rule.field) %}
    {% if not rule.to or fields | reject('string') | list or fields | length != rule.columns | length %}
        {% do exceptions.raise_compiler_error(
            "failloud: references needs `to`, a ref() or source(), and `field`, a column of it"
            ~ (" for each of " ~ rule.names | join(', ') if rule.names[1:] else "") ~ "."
        ) %}
    {% endif %}

    {% set columns, matches, names = [], [], [] %}
    {% for field in failloud._respelt(fields, rule.to) %}
        {% do columns.append(failloud._column(rule.columns[loop.index0])) %}
        {% do matches.append(failloud._column(field, 'referenced') ~ ' = ' ~ columns[-1]) %}
        {% do names.append(failloud._unquoted(fields[loop.index0])) %}
    {% endfor %}

    {# NOT EXISTS, not a join: the other relation's columns stay out of the scope of `where`. #}
    {% set orphaned -%}
    {{ columns | join(' is not null and ') }} is not null and not exists (
        select 1
        from {{ failloud._aliased(rule.to, 'referenced') }}
        where {{ matches | join(' and ') }}
    )
    {%- endset %}
    {{ return({
        'must': 'exist in ' ~ (rule.to.identifier or rule.to) ~ (' (' ~ names | join(', ') ~ ')' if names[1:] else '.' ~ names[0]),
        'fails': orphaned,
        'has_subquery': true,
    }) }}
{% endmacro %}
