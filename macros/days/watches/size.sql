{#
    The typical size of a column's values: the mean of their logarithms. Unlike a percentile, it stays
    sound near zero, with mixed signs, with small integers and with heavy tails.

    When a part p of the values grows by a factor of e^g, the logarithms' variance grows by p(1-p)g²
    and their third moment by p(1-p)(1-2p)g³. The two give p and g, and so find one producer among
    several without a second look at the rows.
#}
{% macro _size_watch(rule, scan) %}
    {% set number = failloud._number(scan, rule) %}
    {% set sized = failloud._total(scan, 'count(' ~ number.size ~ ')') %}
    {% set means = [] %}
    {% for power in [1, 2, 3] %}
        {% set total = failloud._total(scan, 'sum(' ~ ([number.size] * power) | join(' * ') ~ ')') %}
        {% do means.append('(' ~ total ~ ' / nullif(' ~ sized ~ ', 0))') %}
    {% endfor %}
    {% set mean, squares, cubes = means %}

    {% set move = '(seen - usual)' %}
    {% set widening = 'case when log_variance > usual_variance + 0.01 then log_variance - usual_variance end' %}
    {% set lean = '(log_skew - usual_skew) / ' ~ widening %}
    {% set gap = 'sqrt(power(' ~ lean ~ ', 2) + 4 * ' ~ widening ~ ')' %}
    {{ return({
        'metric': 'size',
        'title': 'typical size',
        'judges_today': true,
        'reading': mean,
        'trials': sized,
        'log_variance': '%s - %s * %s' | format(squares, mean, mean),
        'log_skew': '%s - 3 * %s * %s + 2 * power(%s, 3)' | format(cubes, mean, squares, mean),
        'context': {'widening': widening, 'gap': gap, 'part': '(1 - sign(%s) * %s / %s) / 2' | format(move, lean, gap)},
        'outcomes': failloud._size_outcomes(rule, move),
    }) }}
{% endmacro %}


{% macro _size_outcomes(rule, move) %}
    {# Weekly steps, unlike the range, do not widen while a fault lasts. #}
    {% set stands_out = failloud._stands_out(move, 'high - low', failloud._ratio_floors(move), 'least(high - low, 2 * coalesce(step, high - low))') %}
    {% set differs = 'power(%s, 2) * trials > 20 * usual_variance' | format(move) %}
    {% set is_split = 'gap > 1.609 and part * (1 - part) > 0.04 and part * (1 - part) * trials >= 4 and abs(%s) > widening / gap / 2' | format(move) %}
    {% set is_wider = '%s and widening > 3 * (high_variance - low_variance) and power(widening, 2) * trials > 40 * power(usual_variance, 2)' | format(failloud._is_whole()) %}
    {% set cause = 'unit' if rule.kind == 'unit' else 'size' %}
    {% set part = failloud._figure('5 * round(20 * part)', 0) ~ " || '% of values are about ' || " ~ failloud._scale_in_words(rule.unit, move, 'gap') %}
    {% set outcomes = [
        failloud._no_finding('day_rows = 0'),
        failloud._outcome(rule, 'unjudged', 'no_evidence', 'days_read < 3 and age >= 0 and days_with_rows >= 3', 'the days before it hold next to nothing but NULL and zero'),
        failloud._outcome(rule, 'unjudged', 'no_evidence', 'trials = 0 and age >= 0 and days_read = days_with_rows', 'it has no values but NULL and zero'),
        failloud._no_finding('days_read < 3 or not (%s)' | format(failloud._is_watched_way(rule, move))),
        failloud._outcome(rule, 'error', cause, '%s and (%s or %s and %s)' | format(is_split, is_wider, differs, stands_out.gross), 'the scale changed', part),
    ] %}
    {% if rule.kind == 'unit' %}
        {% set whole = "'100% of values are about ' || " ~ failloud._scale_in_words(rule.unit, move, 'abs' ~ move) %}
        {{ return(outcomes + [failloud._outcome(rule, 'error', cause, differs ~ ' and ' ~ stands_out.gross, 'the scale changed', whole)]) }}
    {% endif %}

    {% set is_awake = 'days_read = 0 and days_with_rows >= 3 and trials >= greatest(day_rows / 2, %s)' | format(failloud._enough_rows()) %}
    {% set awake = failloud._level_figures('typical size', 0, 'exp(seen)') ~ " || ' or NULL'" %}
    {% set figures = failloud._level_figures('typical size', 'exp(usual)', 'exp(seen)') %}
    {{ return(([failloud._outcome(rule, 'error', cause, is_awake, 'its typical size moved', awake)] if rule.direction != 'down' else []) + outcomes + [
        failloud._outcome(rule, 'error', cause, differs ~ ' and ' ~ stands_out.error, 'its typical size moved', figures),
        failloud._outcome(rule, 'warning', cause, differs ~ ' and ' ~ stands_out.warning, 'its typical size moved', figures),
    ]) }}
{% endmacro %}


{# The familiar factor nearest to e^`gap`, on the side of `move`, and the unit that it would point to. #}
{% macro _scale_in_words(unit, move, gap) -%}
    {%- set ladders = [
        {'microseconds': 1, 'milliseconds': 10 ** 3, 'seconds': 10 ** 6, 'minutes': 60 * 10 ** 6, 'hours': 3600 * 10 ** 6},
        {'bytes': 1, 'kilobytes': 10 ** 3, 'megabytes': 10 ** 6, 'gigabytes': 10 ** 9},
        {'grams': 1, 'kilograms': 1000},
        {'millimeters': 1, 'centimeters': 10, 'meters': 10 ** 3, 'kilometers': 10 ** 6},
        {'basis points': 1, 'percent': 100, 'fractions': 10 ** 4},
        {'cents': 1, 'dollars': 100},
    ] -%}
    {%- set unit = 'dollars' if unit == 'major currency units' else unit -%}
    case
    {%- for is_low in [true, false] %}
        {%- set causes = {10: '', 100: '', 1000: '', 10 ** 6: ''} %}
        {%- for ladder in ladders if unit in ladder %}
            {%- for other, size in ladder.items() %}
                {%- set factor = size // ladder[unit] if is_low else ladder[unit] // size %}
                {%- do causes.update({factor: ': ' ~ other ~ ' instead of ' ~ unit ~ '?'}) if factor > 1 %}
            {%- endfor %}
        {%- endfor %}
        {%- do causes.pop(100) if 60 in causes %}
        {%- for factor in causes | sort %}
                when {{ move }} {{ '<' if is_low else '>=' }} 0{{ ' and exp(2 * least(%s, 50)) < %se0' | format(gap, factor * loop.nextitem) if not loop.last }}
                {{- ' then ' ~ failloud._literal(('1/%s of' if is_low else '%s times') | format(factor) ~ ' the usual' ~ causes[factor]) }}
        {%- endfor %}
    {%- endfor %} end
{%- endmacro %}
