{# The number of rows a day, against the same weekday's. #}
{% macro _count_watch(rule) %}
    {% set rows = failloud._row_baseline() %}
    {% set floors = dict(failloud._ratio_floors(rows.move), gross=rows.move ~ ' < -1.609') %}
    {% set stands_out = failloud._stands_out(rows.move, rows.spread, floors) %}
    {% set figures = failloud._level_figures('count', 'round(usual_count)') %}
    {% set is_past = 'false' if rule.replay else rows.move ~ ' < 0 and normal_days_since >= 3' %}
    {% set is_normal = "case when age >= 0 and seen > 0 and seen >= weekday_middle / 2 then 1 else 0 end" %}
    {{ return({
        'metric': 'count',
        'title': 'rows a ' ~ rule.per,
        'band': rows.band,
        'reading': 'hits',
        'context': dict(
            rows.context,
            normal_days_since='sum(%s) over (partition by watch, slice, category order by age rows between unbounded preceding and 1 preceding)' | format(is_normal)
        ),
        'outcomes': failloud._presence_watch(rule, is_required=true).outcomes + [
            failloud._outcome(rule, 'unjudged', 'no_evidence', 'low < high and usual_rows < ' ~ failloud._enough_rows(), failloud._too_few_rows()),
            failloud._no_finding('seen = 0 or usual_count = 0 or not (%s and %s)' | format(rows.differs, failloud._is_watched_way(rule, rows.move))),
            failloud._outcome(rule, 'error', 'count', stands_out.error ~ ' and not coalesce(' ~ is_past ~ ', false)', 'the count moved', figures),
            failloud._outcome(rule, 'warning', 'count', stands_out.warning, 'the count moved', figures),
        ],
    }) }}
{% endmacro %}


{# Whether a day has rows at all. If they are not required, only the newest empty day is mentioned. #}
{% macro _presence_watch(rule, is_required) %}
    {% set rows = failloud._row_baseline() %}
    {% set is_missing = 'seen = 0 and coalesce(weekday_low, low) > 0 and %s and -%s > 2 * (%s)' | format(rows.differs, rows.move, rows.spread) %}
    {# An outage widens its own spread, so a long one is set against the days before it began. #}
    {% set has_stopped = 'seen = 0 and days_since_rows > %s and 2 * days_with_rows > history_days - days_since_rows' | format(7 if rule.per == 'day' else 1) %}
    {% set is_missing = '(%s or %s and usual_rows >= %s)' | format(is_missing, has_stopped, failloud._enough_rows()) %}
    {% set is_sparse = 'high = 0 or seen > 0 and middle = 0 and usual_count = 0' %}
    {% set sparse = 'the %ss before it are mostly empty' | format(rule.per) ~ (': for a weekly or monthly feed, set `per`' if rule.per == 'day' else '') %}
    {{ return({
        'metric': 'count',
        'title': 'rows a ' ~ rule.per,
        'band': rows.band,
        'reading': 'hits',
        'context': rows.context,
        'outcomes': ([failloud._missing_day(rule, 'error', is_missing)] if is_required and rule.direction != 'up' else []) + [
            failloud._outcome(rule, 'unjudged', 'no_evidence', is_sparse, sparse),
            failloud._outcome(rule, 'unjudged', 'missing', 'fullest_slice = 0 and coalesce(weekday_high, high) > 0', 'it has no rows'),
        ],
    }) }}
{% endmacro %}


{% macro _missing_day(rule, grade, condition) %}
    {{ return(failloud._outcome(rule, grade, 'missing', condition, 'no rows: the ' ~ rule.per ~ ' is missing')) }}
{% endmacro %}


{% macro _too_few_rows() %}
    {{ return('with under ' ~ failloud._enough_rows() ~ ' rows at a time, chance explains almost any move') }}
{% endmacro %}


{# Until there are three of a weekday, all days stand in for them. A count that never varies is no matter of chance. #}
{% macro _row_baseline() %}
    {{ return({
        'context': {
            'usual_count': "case when metric = 'count' then case when weekdays >= 3 then weekday_middle else usual end end",
            'count_spread': "case when metric <> 'count' then null"
                ~ ' when weekdays >= 3 then greatest(coalesce(step, 0), 2 * ln((weekday_high + 1) / (weekday_low + 1)))'
                ~ ' else ln((high + 1) / (low + 1)) end',
        },
        'move': 'ln(case when seen > 0 and usual_count > 0 then seen / usual_count else (seen + 1) / (usual_count + 1) end)',
        'spread': 'count_spread',
        'band': ['case when weekdays >= 3 then weekday_low else low end', 'case when weekdays >= 3 then weekday_high else high end'],
        'differs': '(lowest = highest or %s)' | format(failloud._is_beyond_chance(failloud._count_surprise('usual_count'))),
    }) }}
{% endmacro %}


{% macro _undated_watch(rule) %}
    {% set words = 'rows have no ' ~ failloud._shown_name(rule.time, rule) ~ ' that can be read as a time, and were not judged' %}
    {% set figures = failloud._figure('seen', 0) ~ ' || ' ~ failloud._literal(' ' ~ words) %}
    {{ return({
        'metric': 'undated',
        'facet': -2,
        'reading': 'hits',
        'outcomes': [failloud._outcome(dict(rule, shows_values=true), 'unjudged', 'undated', 'seen > 0', words, figures)],
    }) }}
{% endmacro %}


{% macro _level_figures(name, usual, seen='seen') -%}
    '{{ name }} ' || {{ failloud._figure(seen) }} || ', usually ' || {{ failloud._figure(usual) }} || coalesce(
                case when {{ seen }} > {{ usual }} then ' (+' else ' (' end
                || {{ failloud._figure('round(least(1e30, 100 * (%s - %s) / nullif(abs(%s), 0)))' | format(seen, usual, usual), 0) }}
                || case when {{ usual }} <> 0 then '%)' end, '')
{%- endmacro %}
