{# Of the findings on one field and day, only those with the earliest cause here are told. #}
{% macro _causes() %}
    {{ return(['missing', 'history', 'undated', 'null', 'default', 'zero', 'unit', 'sign', 'size', 'category', 'count', 'threshold', 'no_evidence']) }}
{% endmacro %}


{# From `weighed` to the query's result. #}
{% macro _verdicts(scope, watches) -%}
    {%- set outcomes, fields, decided = [], [], [] %}
    {%- for watch in watches %}
        {%- set arms = [] %}
        {%- for outcome in (failloud._outcomes_without_history(scope, watch) if watch.facet != -2 else []) + watch.outcomes %}
            {%- do arms.append('when %s then %s' | format(outcome.condition, failloud._ask(outcomes, outcome))) %}
        {%- endfor %}
        {%- do decided.append({
            'number': watch.number,
            'outcome': 'case\n                ' ~ arms | join('\n                ') ~ ' end',
            'field': failloud._ask(fields, watch.rule.names),
            'is_of_field': watch.rule.names and 1,
            'is_accepted': failloud._is_accepted(scope.calendar, watch) if watch.facet != -2 else none,
            'slice': scope.by and watch.rule.shows_values and failloud._literal(', ' ~ failloud._shown_name(scope.by, scope) ~ ' ') ~ ' || slice',
        }) %}
    {%- endfor %}
    {%- set causes = failloud._causes() %}
    {%- set day = failloud._first_day_text(scope.calendar, scope.lookback) -%}
decided as (
    select
        anchored.*,
        {{ failloud._by_watch(decided, 'outcome') }} as outcome
    from (
        {#- A watch with no rows at all still has something to say. #}
        select *
        from (select watch, rule_number as owner from watches) as owners
        left join weighed using (watch)
    ) as anchored
),
graded as (
    select
        watch, owner, facet, slice, coalesce(age, 0) as age, fullest_slice,
        {{- ' category, seen, day_rows, low, high, weekdays, weekday_low, weekday_high,' if scope.is_charted }}
        case outcome{% for outcome in outcomes %} when {{ loop.index }} then {{ outcome.grade }}{% endfor %} end as grade,
        case outcome{% for outcome in outcomes %} when {{ loop.index }} then {{ causes.index(outcome.cause) }}{% endfor %} end as cause,
        case outcome
            {%- for outcome in outcomes %}
            when {{ loop.index }} then {{ outcome.text }}
            {%- endfor %}
        end as sentence
    from decided
),
labelled as (
    select
        graded.*,
        case
            when cause <= {{ causes.index('undated') }} then -cause
            when cause = {{ causes.index('threshold') }} then -100 - owner
            else {{ failloud._by_watch(decided, 'field') }}
        end as subject,
        case when fullest_slice > 0 and cause <> {{ causes.index('no_evidence') }}
            then {{ failloud._by_watch(decided, 'slice', "''") }} else '' end as slice_label,
        {#- Under `by`, there is nearly always some slice too small to judge. #}
        min(case when grade = 2 then 1 else 0 end) over (partition by watch, facet, age) as is_all_unjudged
    from graded
),
ranked as (
    select labelled.*, rank() over (partition by subject, slice_label, age order by grade, cause, {{ failloud._by_watch(decided, 'is_of_field', 0) }}, owner) as place
    from labelled
    where (grade < 2 or grade = 2 and {{ 'true' if scope.replay else 'age <= 0' }} and (is_all_unjudged = 1 or cause <> {{ causes.index('no_evidence') }}))
        and not ({{ failloud._by_watch(decided, 'is_accepted', 'false') }})
)
{%- if scope.is_charted %}
{{ failloud._charted_days(scope, watches, failloud._by_watch(decided, 'is_accepted', 'false')) }}
{%- else %}
select distinct
    owner as failloud_rule,
    case when facet <> -2 then {{ day }} end as failloud_day,
    case when facet <> -2
        then {{ "'%s of ' || " | format(scope.per) if scope.per != 'day' }}{{ day }}
            || case when age < 0 then ' so far' else '' end || slice_label || ': '
        else '' end || sentence as failloud_value,
    grade as failloud_grade
from ranked
where place = 1
{%- endif %}
{%- endmacro %}


{# SQL for a finding on a day that is accepted: for the watch's rule, or for the row count alone. #}
{% macro _is_accepted(calendar, watch) %}
    {% set is_of_rows = '' if watch.metric == 'count' else ' and cause = ' ~ failloud._causes().index('missing') %}
    {% set terms = [] %}
    {% for days, condition in [(watch.rule.accepted, ''), (watch.rule.accepted_row_count, is_of_rows)] if days %}
        {% set ages = [] %}
        {% for day in days %}
            {% do ages.append(failloud._age_of(calendar, modules.datetime.date.fromisoformat((day.date if day is mapping else day) | string))) %}
        {% endfor %}
        {% do terms.append('age in (%s)%s' | format(ages | unique | join(', '), condition)) %}
    {% endfor %}
    {{ return(terms | join(' or ')) }}
{% endmacro %}


{# What comes before a watch's own outcomes. A new slice is named, since nothing else will judge it. #}
{% macro _outcomes_without_history(scope, watch) %}
    {% set is_short = 'history_days < ' ~ watch.least_history %}
    {% set is_told = 'age >= 0' ~ (' and day_rows > 0' if scope.by else '') ~ ' or history_days = 0' %}
    {% set needs = watch.least_history ~ ' earlier ' ~ ('weeks' if watch.rule.same_weekday else scope.per ~ 's') %}
    {{ return([
        failloud._outcome(watch.rule, 'unjudged', 'history', 'day_rows is null', 'there are no rows up to ' ~ scope.calendar.last),
        failloud._outcome(watch.rule, 'unjudged', 'history', is_short ~ ' and (' ~ is_told ~ ')', 'too little history: it needs ' ~ needs),
        failloud._no_finding(is_short ~ ' or age < 0 and day_rows < ' ~ failloud._enough_rows()),
    ]) }}
{% endmacro %}


{# An outcome that ends the judging of a day, and says nothing. #}
{% macro _no_finding(condition) %}
    {{ return({'grade': 3, 'cause': 'no_evidence', 'condition': condition, 'text': "''"}) }}
{% endmacro %}


{# A query of fixed lines, each a pair of its text and whether it only warns. #}
{% macro _statements(lines) -%}
    select {{ failloud._text('null') }} as failloud_value, 1 as failloud_count, 0 as failloud_warning
    from (select 1 as one) as nothing where false
    {%- for text, warning_only in lines %}
    union all select {{ failloud._literal(text) }}, 1, {{ warning_only | int }}
    {%- endfor %}
{%- endmacro %}
