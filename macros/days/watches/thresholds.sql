{# The watches of a rule with its own `metric`, `warn` or `error`: a move need only pass those, and chance. #}
{% macro _percentile_metrics() %}
    {{ return({'p5': 0.05, 'median': 0.5, 'p95': 0.95}) }}
{% endmacro %}


{# A count, a sum and percentiles. All are measured, whichever are judged, since each is evidence for the others. #}
{% macro _level_watches(rule, scan, metrics) %}
    {% set per_rule = ' over (partition by rule_number, slice, age)' %}
    {% set count_differs = failloud._is_beyond_chance(failloud._count_surprise('usual')) %}
    {% set missing = [] %}
    {% for grade, level in [('error', rule.error), ('warning', rule.warn)] %}
        {% do missing.append(failloud._missing_day(rule, grade, 'seen = 0 and %s and %s' | format(count_differs, failloud._passes(rule, level, -1, 1)))) %}
    {% endfor %}
    {% set watches = [{
        'metric': 'count',
        'title': 'rows a ' ~ rule.per,
        'is_evidence': 'count' not in metrics,
        'reading': 'hits',
        'context': {'count_differs': "max(case when metric <> 'count' then 0 when %s then 1 else 0 end)" | format(count_differs) ~ per_rule},
        'outcomes': missing + (failloud._level_outcomes(rule, 'count', 'usual', count_differs) if 'count' in metrics else []) + [
            failloud._outcome(rule, 'unjudged', 'no_evidence', 'middle = 0', 'the ' ~ rule.per ~ 's before it are mostly empty'),
            failloud._outcome(rule, 'unjudged', 'no_evidence', 'middle < ' ~ failloud._enough_rows(), failloud._too_few_rows()),
        ],
    }] %}
    {% if metrics == ['count'] %}
        {{ return(watches) }}
    {% endif %}

    {% set amount = failloud._number(scan, rule).amount %}
    {% set amounts = failloud._total(scan, 'count(' ~ amount ~ ')') %}
    {% do failloud._ask(scan.percentiles, amount) %}
    {# A day that differs has values on the wrong side of the usual percentiles, whatever its distribution. #}
    {% set shifts = [] %}
    {% for name, fraction in failloud._percentile_metrics().items() %}
        {# A small day's percentile lies nearer the middle than its name says. #}
        {% set rank = '((%s * (usual_trials - 1) + 1) / (usual_trials + 1))' | format(fraction) %}
        {% for side, usual in [('below', rank), ('above', '(1 - ' ~ rank ~ ')')] %}
            {% set share = '(' ~ side ~ ' / nullif(trials, 0))' %}
            {% do shifts.append("when metric = '%s' and %s > %s and %s then 1" | format(
                name, share, usual, failloud._is_beyond_chance(failloud._surprise(share, usual, 'trials'))
            )) %}
        {% endfor %}
        {% do watches.append({
            'metric': name,
            'title': name if name in metrics else none,
            'reading': name ~ '_of_' ~ amount,
            'trials': amounts,
            'amount': amount,
            'outcomes': failloud._amount_outcomes(rule, name, 'middle', 'values_differ = 1') if name in metrics else [],
        }) %}
    {% endfor %}
    {{ return(watches + [{
        'metric': 'sum',
        'title': 'sum' if 'sum' in metrics else none,
        'reading': 'coalesce(%s, 0)' | format(failloud._total(scan, 'sum(' ~ amount ~ ')')),
        'trials': amounts,
        'context': {
            'values_differ': 'max(case ' ~ shifts | join('\n            ') ~ ' else 0 end)' ~ per_rule,
            'usual_extent': "max(case when metric in ('p5', 'p95') then abs(middle) end)" ~ per_rule,
        },
        'outcomes': (failloud._amount_outcomes(rule, 'sum', 'usual', '1 in (values_differ, count_differs)') if 'sum' in metrics else []) + [
            failloud._outcome(rule, 'unjudged', 'no_evidence', 'days_with_rows > 0 and coalesce(usual_extent, 0) = 0', 'the baseline is zero'),
        ],
    }]) }}
{% endmacro %}


{# A day with no numbers has a sum and percentiles of zero, and says why. #}
{% macro _amount_outcomes(rule, name, usual, differs) %}
    {% set outcomes = [] %}
    {% for grade, level in [('error', rule.error), ('warning', rule.warn)] %}
        {% set falls = failloud._passes(rule, level, '0 - ' ~ usual, 'abs(' ~ usual ~ ')') %}
        {% set is_null = 'day_rows > 0 and trials = 0 and %s and %s' | format(failloud._is_beyond_chance('usual_trials'), falls) %}
        {% do outcomes.append(failloud._outcome(rule, grade, 'null', is_null, 'NULL in every row')) %}
    {% endfor %}
    {{ return(outcomes + failloud._level_outcomes(rule, name, usual, differs)) }}
{% endmacro %}


{% macro _level_outcomes(rule, name, usual, differs) %}
    {{ return(failloud._threshold_outcomes(
        rule, 'day_rows > 0 and ' ~ differs, 'seen - ' ~ usual, 'abs(' ~ usual ~ ')', 'its ' ~ name ~ ' moved', failloud._level_figures(name, usual)
    )) }}
{% endmacro %}


{# The share of rows that are `label`; or with a `facet`, that hold each value. Levels are points. #}
{% macro _share_threshold_watch(rule, hits, label=none, facet=0) %}
    {% set differs = failloud._is_beyond_chance(failloud._surprise('seen', 'middle')) %}
    {% set figures = failloud._share_figures(failloud._literal(label) if label else 'category', 'middle') %}
    {{ return({
        'metric': 'share',
        'title': 'share of rows that are ' ~ label if label else 'share of rows that hold',
        'facet': facet,
        'reading': hits ~ ' / nullif(day_rows, 0)',
        'outcomes': failloud._threshold_outcomes(rule, differs, 'seen - middle', 1, 'the share of ' ~ (label or 'a value') ~ ' moved', figures),
    }) }}
{% endmacro %}


{% macro _threshold_outcomes(rule, differs, move, whole, words, figures) %}
    {% set outcomes = [] %}
    {% for grade, level in [('error', rule.error), ('warning', rule.warn)] if level is not none %}
        {% set condition = failloud._passes(rule, level, move, whole) ~ ' and ' ~ differs %}
        {% do outcomes.append(failloud._outcome(rule, grade, 'threshold', condition, words, figures)) %}
    {% endfor %}
    {{ return(outcomes) }}
{% endmacro %}


{# Whether `move` passes `level`, a percentage of `whole`, in the rule's direction. #}
{% macro _passes(rule, level, move, whole) %}
    {% if level is none %}
        {{ return('false') }}
    {% elif not modules.re.fullmatch('[0-9]*[.]?[0-9]+ ?%', level | string) %}
        {% do exceptions.raise_compiler_error("failloud: warn and error take a percentage, such as '40%', not '" ~ level ~ "'.") %}
    {% endif %}
    {% set size = {'up': '(%s)', 'down': '-(%s)', 'both': 'abs(%s)'}[rule.direction] | format(move) %}
    {{ return('(%s > 0 and %s >= %s * %s)' | format(size, size, level[:-1] | float / 100, whole)) }}
{% endmacro %}
