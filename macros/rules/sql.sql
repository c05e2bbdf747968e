{# A query's one value is within limits. In it, {object} or `table` is the relation, and {property} the column. #}
{% macro sql(column_name=none, query=none, table='failloud_object', reads=[]) %}
    {% set options, limits = failloud._split_limits('sql', kwargs) %}
    {% set arguments = {'query': query, 'table': table, 'limits': limits, 'reads': reads, 'is_graded': true} %}
    {{ return(failloud._rule('sql', [column_name] if column_name else none, options, arguments)) }}
{% endmacro %}


{% test sql(model, column_name=none, query=none, table='failloud_object', reads=[]) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.sql(column_name, query, table, reads, **options)], **check_options) }}
{% endtest %}


{% macro _sql(rule, checked) %}
    {% if rule.query is not string %}
        {% do exceptions.raise_compiler_error("failloud: sql needs `query`, a SELECT of one value.") %}
    {% endif %}

    {% set column = failloud._column(rule.columns[0], '')[1:] if rule.columns else '{property}' %}
    {# Members would show in `select *`, so they are left out unless {property} is one. #}
    {% set rows = checked if rule.names and rule.names[0] in rule.members else failloud._aliased(rule.relation, 'checked') %}
    {% set query -%}
    with {{ rule.table }} as (select * from {{ rows }} where {{ failloud._in_scope(rule, 'true') }})
    select (
        {{ failloud._with_relations(rule.query, rule) | replace('{object}', rule.table) | replace('{property}', column) }}
    )
    {%- endset %}
    {{ return(failloud._measured(rule, 'give ' ~ failloud._cited(rule.query, rule) ~ ' a result', query)) }}
{% endmacro %}
