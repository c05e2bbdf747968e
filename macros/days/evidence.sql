{#
    The default judgement. Real days differ by far more than sampling explains, so a move must be both
    large and far outside `spread`, what the series usually does. `floors` are SQL for a move that is
    `small`, `large` and `gross`. Gives SQL for an `error` and for a `warning`.
#}
{% macro _stands_out(move, spread, floors, gross_spread=none) %}
    {% set beyond = '(%s) and abs(' ~ move ~ ') > %s * (%s)' %}
    {% set is_gross = beyond | format(floors.gross, 2, gross_spread or spread) %}
    {{ return({
        'gross': '(' ~ is_gross ~ ')',
        'error': '(%s or %s and %s)' | format(is_gross, failloud._is_whole(), beyond | format(floors.large, 4, spread)),
        'warning': '(age >= 0 and %s)' | format(beyond | format(floors.small, 2, spread)),
    }) }}
{% endmacro %}


{# The floors for `move`, the logarithm of a ratio: 20%, 50% and a factor of 5. #}
{% macro _ratio_floors(move) %}
    {% set outside = move ~ ' not between %s and %s' %}
    {{ return({
        'small': outside | format(-0.223, 0.182),
        'large': outside | format(-0.693, 0.405),
        'gross': outside | format(-1.609, 1.609),
    }) }}
{% endmacro %}


{# An unfinished day with far fewer rows than its hours usually bring may be an odd part of one. #}
{% macro _is_whole() %}
    {{ return('(age >= 0 or day_rows >= 0.8 * usual_rows)') }}
{% endmacro %}


{% macro _is_watched_way(rule, move) %}
    {{ return({'up': move ~ ' > 0', 'down': move ~ ' < 0'}.get(rule.direction, 'true')) }}
{% endmacro %}


{#
    No move counts if chance can explain it. `_surprise` and `_count_surprise` are log-likelihood
    ratios: healthy data exceeds a value of x on fewer than one day in e^x.
#}
{% macro _is_beyond_chance(surprise) -%}
    {#- The baseline is an estimate too, and a short history makes it a poor one. -#}
    ({{ surprise }}) > 10 + 20 / {{ failloud._double('nullif(history_days, 0)') }}
{%- endmacro %}


{# Of a `share` of `trials` that differs from `usual`. #}
{% macro _surprise(share, usual, trials='day_rows') -%}
    {%- set expected = 'least(greatest(%s, 1 / (history_rows + 2)), 1 - 1 / (history_rows + 2))' | format(usual) -%}
    {{ trials }} * ({{ failloud._log_ratio(share, expected) }} + {{ failloud._log_ratio('(1 - ' ~ share ~ ')', '(1 - ' ~ expected ~ ')') }})
{%- endmacro %}


{# Of a day's number of rows, taken as a Poisson count. #}
{% macro _count_surprise(usual) -%}
    {{ failloud._log_ratio('seen', 'greatest(' ~ usual ~ ', 1)') }} - seen + greatest({{ usual }}, 1)
{%- endmacro %}


{% macro _log_ratio(seen, expected) -%}
    {{ seen }} * ln(greatest({{ seen }}, 1e-12) / {{ expected }})
{%- endmacro %}
