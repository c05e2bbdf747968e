{# The aggregate `value` equals the aggregate `to_value` of the relation `to`, to within a number or a share. #}
{% macro reconciles(value=none, to=none, to_value=none, within=0, to_where=none, reads=[]) %}
    {% do kwargs.pop('tolerate', none) %}
    {{ return(failloud._rule('reconciles', none, kwargs, {
        'value': value, 'to': to, 'to_value': to_value, 'within': within, 'to_where': to_where, 'reads': reads, 'is_graded': true,
    })) }}
{% endmacro %}


{% test reconciles(model, value=none, to=none, to_value=none, within=0, to_where=none, reads=[]) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.reconciles(value, to, to_value, within, to_where, reads, **options)], **check_options) }}
{% endtest %}


{% macro _reconciles(rule, checked) %}
    {% if rule.value is not string or rule.to_value is not string or not rule.to %}
        {% do exceptions.raise_compiler_error(
            "failloud: reconciles needs `value`, an aggregate such as 'sum(amount)', `to`, a ref() or source(),"
            ~ " and `to_value`, an aggregate of it."
        ) %}
    {% endif %}
    {% set within = (rule.within or 0) | string | replace(' ', '') %}
    {% if not modules.re.fullmatch('[0-9]*[.]?[0-9]+([eE][-+]?[0-9]+)?%?', within) %}
        {% do exceptions.raise_compiler_error(
            "failloud: within takes a number, such as 0.01, or a share, such as '0.1%', not '" ~ rule.within ~ "'."
        ) %}
    {% endif %}

    {% set other = rule.to.identifier or 'the other relation' %}
    {% set figures = [
        "'it is '", failloud._text('our_figure'), failloud._literal(', and in ' ~ other ~ ' it is '), failloud._text('their_figure'),
        "': a difference of '", failloud._text('difference'),
    ] %}
    {% set query -%}
    select
        case when is_empty = 1 then 'both sides are empty, so nothing was compared'
            else {{ figures | join(' || ') if rule.shows_values else "'the two differ'" }} end as failloud_value,
        1 as failloud_count,
        is_empty as failloud_warning
    from (
        select
            ours.figure as our_figure,
            theirs.figure as their_figure,
            abs(ours.figure - theirs.figure) as difference,
            greatest(abs(ours.figure), abs(theirs.figure)) as larger,
            ours.found + theirs.found as found,
            ours.is_empty * theirs.is_empty as is_empty
        from ({{ failloud._reconciled_side(rule, rule.value, checked, rule.where) }}) as ours
        cross join ({{ failloud._reconciled_side(rule, rule.to_value, failloud._aliased(rule.to, 'referenced'), rule.to_where) }}) as theirs
    ) as compared
    where {{ 'false' if flags.EMPTY else 'is_empty = 1 or not (' ~ failloud._agrees(within) ~ ')' }}
    {%- endset %}
    {{ return({
        'must': 'have ' ~ failloud._cited(rule.value, rule) ~ ' equal to ' ~ failloud._cited(rule.to_value, rule) ~ ' of ' ~ other
            ~ (' (where ' ~ failloud._cited(rule.to_where, rule)[1:-1] ~ ')' if rule.to_where else '')
            ~ (', to within ' ~ within if within.rstrip('%') | float else ''),
        'query': query,
        'in_words': true,
    }) }}
{% endmacro %}


{# One side of the comparison. The line breaks end any comment in the user's SQL. #}
{% macro _reconciled_side(rule, aggregate, relation, where) %}
            select
                coalesce(total, 0) as figure,
                found,
                case when total is null or found = 0 and total = 0 then 1 else 0 end as is_empty
            from (
                select ({{ failloud._with_relations(aggregate, rule) }}
                ) as total, count(*) as found
                from {{ relation }}
                where {{ failloud._with_relations(where or 'true', rule) }}
            ) as totalled
{% endmacro %}


{#
    Whether `difference` is small enough. Only a float cannot tell 2^53 from the next integer. Its sum
    may be off by one rounding a row, and by more than any share of itself where the terms cancel out.
#}
{% macro _agrees(within) -%}
    {%- set is_share = within.endswith('%') %}
    {%- set difference, larger = failloud._double('difference'), failloud._double('larger') -%}
    {{ failloud._finite(difference) }} is not null and (
        {{ 'difference * 100 <= larger * ' ~ within[:-1] if is_share else 'difference <= ' ~ within }}
        or difference - difference + 9007199254740993 = difference - difference + 9007199254740992
            and {{ difference }} - {{ larger ~ ' / 100 * ' ~ within[:-1] if is_share else within }}
                <= greatest({{ larger }} * least({{ failloud._double('found + 100') }} * 2.3e-16, 1e-9), 1e-7)
    )
{%- endmacro %}
