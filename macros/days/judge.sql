{#
    Drift, units and defaults. The rules of one scope share one query, a chain in which no step is
    read twice, since some engines scan the relation again for each mention of a CTE:

        aggregate.sql   rows to one line a day
        baseline.sql    each watch's reading of a day, beside those of the days before
        verdicts.sql    outcomes to sentences, one for each cause

    A watch is one series that a rule follows, such as a column's share of NULLs. The macro
    `_<kind>_watches(rule, scan)` gives a rule's watches, each a dict of:

        metric        a word for what it measures
        reading       SQL for a day's value, from what the watch has asked of `scan`
        outcomes      made by _outcome; the first that holds is the day's

    and any of:

        trials, log_variance, log_skew   more of the day, for the outcomes to use
        facet         from _category, for a series for each value of a column
        title         what its chart is called. Without one it has no chart
        band          SQL for the two ends of its usual range, if not `low` and `high`
        is_evidence   it serves the rule's other watches, so their charts come first
        judges_today  it judges the unfinished day too
        context       more columns for the outcomes, by name: window functions over the baselines
        amount        the outcomes use `below` and `above`: how many such values lie on each side of `middle`
#}
{% macro _judged_days(must) %}
    {{ return({
        'must': must, 'is_daily': true, 'skipped': failloud._time_rules_off(), 'in_words': true, 'fix': 'list the day under `accepted` in',
    }) }}
{% endmacro %}


{#
    One query for each scope among `rules`. It yields failloud_rule, failloud_day, failloud_value and
    failloud_grade: 0 for an error, 1 for a warning, and 2 for a day that could not be judged.
    With `is_charted` it yields the lines of chart.sql instead.
#}
{% macro _daily_queries(rules, checked, is_charted=false) %}
    {% set scopes = {} %}
    {% for rule in rules if rule.is_daily %}
        {% do scopes.setdefault(tojson([rule.time, rule.timezone, rule.lag, rule.per, rule.by, rule.where]), []).append(rule) %}
    {% endfor %}
    {% set queries = [] %}
    {% for shared in scopes.values() %}
        {% do queries.append(failloud._daily_query(shared, checked, is_charted)) %}
    {% endfor %}
    {% do failloud._expect_long_query() if queries %}
    {{ return(queries) }}
{% endmacro %}


{% macro _daily_query(rules, checked, is_charted) -%}
    {%- set scan = {'values': [], 'amounts': [], 'categories': [], 'totals': [], 'percentiles': []} %}
    {%- set watches = failloud._watches(rules, scan) %}
    {%- set scope = dict(
        rules[0],
        is_charted=is_charted,
        calendar=failloud._calendar(rules[0]),
        span=watches | map(attribute='span') | max,
        lookback=watches | map(attribute='lookback') | max,
        has_today=watches | selectattr('judges_today') | list | length > 0
    ) -%}
with ages as ({{ failloud._ages(scope.span) }}),
{{ failloud._aggregate(scope, scan, checked) }},
{{ failloud._baselines(scope, scan, watches) }},
{{ failloud._verdicts(scope, watches) }}
{%- endmacro %}


{% macro _watches(rules, scan) %}
    {% set owned = [] %}
    {% for rule in rules %}
        {% for watch in failloud['_' ~ rule.kind ~ '_watches'](rule, scan) %}
            {% do owned.append((rule, watch)) %}
        {% endfor %}
    {% endfor %}

    {# One rule speaks for all about an empty day: the count's, or else the first drift's. #}
    {% set drifts = rules | selectattr('kind', 'equalto', 'drift') | rejectattr('has_thresholds') | list %}
    {% if not drifts | rejectattr('columns') | list %}
        {% set speaker = (drifts or rules)[0] %}
        {% do owned.append((speaker, failloud._presence_watch(speaker, is_required=drifts | length > 0))) %}
    {% endif %}
    {% do owned.append((rules[0], failloud._undated_watch(rules[0]))) %}

    {% set watches = [] %}
    {% for rule, watch in owned %}
        {% set reach = failloud._reach(rule) %}
        {% do watches.append(dict(
            watch,
            number=loop.index,
            rule=rule,
            facet=watch.get('facet', 0),
            span=reach.lookback + reach.window,
            judges_today=watch.get('judges_today', false) and not rule.lag and not rule.replay,
            **reach
        )) %}
    {% endfor %}
    {{ return(watches) }}
{% endmacro %}


{#
    What a watch may find. `grade` is error, warning or unjudged, and `cause` one of _causes. `words`
    hold no data; `figures` is SQL for a sentence that does.
#}
{% macro _outcome(rule, grade, cause, condition, words, figures=none) %}
    {{ return({
        'grade': ['error', 'warning', 'unjudged'].index(grade),
        'cause': cause,
        'condition': condition,
        'text': figures if figures and rule.shows_values else failloud._literal(('not judged: ' if grade == 'unjudged' else '') ~ words),
    }) }}
{% endmacro %}


{# The fewest rows from which a day, or a part of one, says anything. #}
{% macro _enough_rows() %}
    {{ return(10) }}
{% endmacro %}


{# A CASE that gives each watch its value of `key`, which is SQL. Watches that agree share an arm. #}
{% macro _by_watch(watches, key, default='null') -%}
    {%- set arms = {} %}
    {%- for watch in watches if watch.get(key) %}
        {%- do arms.setdefault(watch[key], []).append(watch.number) %}
    {%- endfor %}
    {%- if arms -%}
    case
        {%- for sql, numbers in arms.items() %}
            when watch in ({{ numbers | join(', ') }}) then {{ sql }}
        {%- endfor %}
            else {{ default }} end
    {%- else %}{{ default }}{% endif %}
{%- endmacro %}
