{#
    The share of a day's rows that are `label`, of which there are `hits`. A rise of 10 points is
    small, one of `large` is large, and one of 50 is gross. So is taking the last of a steady remainder.
    Zeros and defaults where there never were any are large as soon as they are small.
#}
{% macro _share_watch(rule, cause, label, hits, large) %}
    {% set move = '(seen - usual)' %}
    {% set size = 'abs' ~ move if cause == 'sign' else move %}
    {% set large = 'case when highest = 0 then 0.1 else %s end' | format(large) if cause in ['zero', 'default'] else large %}
    {% set floors = {'small': size ~ ' >= 0.1', 'large': size ~ ' >= ' ~ large, 'gross': size ~ ' >= 0.5'} %}
    {#
        A measure that has come near to changing its sign, like a temperature, may yet do so. Zeros
        that last must not widen their own spread; NULLs that last are mostly outages, and may.
    #}
    {% set spread = 'highest - lowest' if cause == 'sign' else 'high - low' %}
    {% set gross_spread = 'least(high - low, 2 * coalesce(step, high - low))' if cause in ['zero', 'default'] else none %}
    {% set stands_out = failloud._stands_out(move, spread, floors, gross_spread) %}
    {% set is_total = '%s and seen = 1 and 1 - high > (1 - usual) / 2' | format(failloud._is_whole()) %}
    {% set words, figures = 'the share of ' ~ label ~ ' moved', failloud._share_figures(failloud._literal(label), 'usual') %}
    {{ return({
        'metric': 'share',
        'title': 'share of rows that are ' ~ label,
        'judges_today': true,
        'reading': '(' ~ hits ~ ') / nullif(day_rows, 0)',
        'outcomes': [
            failloud._no_finding('days_read < 3 or not (%s)' | format(failloud._is_beyond_chance(failloud._surprise('seen', 'usual')))),
            failloud._outcome(rule, 'error', cause, stands_out.error ~ ('' if cause == 'sign' else ' or ' ~ is_total), words, figures),
            failloud._outcome(rule, 'warning', cause, stands_out.warning, words, figures),
        ],
    }) }}
{% endmacro %}


{% macro _share_figures(label, usual) -%}
    {{ label }} || ' in ' || {{ failloud._figure('100 * seen', 1) }} || '% of rows, usually ' || {{ failloud._figure('100 * ' ~ usual, 1) }} || '%'
{%- endmacro %}
