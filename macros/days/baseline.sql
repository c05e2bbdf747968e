{#
    From `days` to `weighed`: a line for each watch, facet, slice, category and judged age, with

        seen, trials, day_rows, log_variance, log_skew    of the day itself
        middle, weekday_middle, usual                     medians of the window, of its same weekdays, and the nearer one
        low, high, lowest, highest                        the window's 10th and 90th percentiles, and its extremes
        step                                              how far a reading moves in a week, four times in five

    and the rest that is named below.
#}
{% macro _baselines(scope, scan, watches) -%}
    {%- set keys = 'watch, rule_number, metric, facet, slice, category' %}
    {%- set earlier = 'case when distance > 0 then %s end' %}
    {%- set on_weekday = 'case when distance > 0 and mod(distance, %s) = 0 then reading end' | format(scope.calendar.cycle) %}
    {%- set percentiles = {
        'low': (earlier | format('reading'), 0.1),
        'middle': (earlier | format('reading'), 0.5),
        'high': (earlier | format('reading'), 0.9),
        'weekday_low': (on_weekday, 0.25),
        'weekday_middle': (on_weekday, 0.5),
        'weekday_high': (on_weekday, 0.75),
        'step': (earlier | format('step'), 0.8),
        'low_variance': (earlier | format('log_variance'), 0.1),
        'usual_variance': (earlier | format('log_variance'), 0.5),
        'high_variance': (earlier | format('log_variance'), 0.9),
        'usual_skew': (earlier | format('log_skew'), 0.5),
    } %}
    {%- set columns = {
        'seen': 'max(case when distance = 0 then reading end)',
        'lowest': 'min(%s)' | format(earlier | format('reading')),
        'mean': 'avg(%s)' | format(earlier | format('reading')),
        'highest': 'max(%s)' | format(earlier | format('reading')),
        'history_days': 'count(%s)' | format(earlier | format(1)),
        'history_rows': 'sum(%s)' | format(earlier | format('day_rows')),
        'usual_rows': 'avg(%s)' | format(earlier | format('nullif(day_rows, 0)')),
        'usual_trials': 'avg(%s)' | format(earlier | format('nullif(trials, 0)')),
        'days_with_rows': 'count(%s)' | format(earlier | format('nullif(day_rows, 0)')),
        'days_since_rows': 'min(case when distance > 0 and day_rows > 0 then distance end)',
        'days_read': 'count(%s)' | format(earlier | format('reading')),
        'days_present': 'count(%s)' | format(earlier | format('nullif(reading, 0)')),
        'weekdays': 'count(%s)' | format(on_weekday),
    } %}
    {%- for name in ['trials', 'day_rows', 'log_variance', 'log_skew'] %}
        {%- do columns.update({name: 'max(case when distance = 0 then %s end)' | format(name)}) %}
    {%- endfor %}
    {%- set windowed = [] %}
    {%- for name, (sql, fraction) in percentiles.items() %}
        {%- set aggregate, column = failloud._percentile_steps(sql, fraction, 'for_' ~ name, keys ~ ', age') %}
        {%- do columns.update({name: aggregate}) %}
        {%- do windowed.append(column) if column %}
    {%- endfor %}
    {%- set context = {'fullest_slice': 'max(day_rows) over (partition by watch, facet, age)'} %}
    {%- for watch in watches %}
        {%- do context.update(watch.get('context', {})) %}
    {%- endfor -%}
{{ failloud._readings(scope, scan, watches) }},
{#- A reading is repeated for each day whose window holds it. A join would read the relation twice. #}
paired as (
    select {{ keys }}, ages.age, stepped.age - ages.age as distance, reading, step, trials, day_rows, log_variance, log_skew
    from stepped
    inner join ages
        on stepped.age - ages.age between 0 and window_length
        and mod(stepped.age - ages.age, stride) = 0
        and ages.age >= case when facet <> 0 then youngest else 0 end
        and ages.age < case facet when -1 then 0 when -2 then 1 else lookback end
),
compared as (
    select
        {{ keys }}, age
        {%- for name, aggregate in columns.items() %},
        {{ aggregate }} as {{ name }}
        {%- endfor %}
    from {{ '(select paired.*, %s from paired) as paired' | format(windowed | join(', ')) if windowed else 'paired' }}
    group by {{ keys }}, age
),
{%- set is_counted = watches | selectattr('amount') | list %}
{%- if is_counted %}
{{ failloud._sides(is_counted, keys.split(', ') + ['age'] + columns | list) }},
{%- endif %}
weighed as (
    select
        nearer.*
        {%- for name, sql in context.items() %},
        {{ sql }} as {{ name }}
        {%- endfor %}
    from (
        select
            baselines.*,
            case when abs(seen - weekday_middle) < abs(seen - middle) then weekday_middle else middle end as usual
        from {{ 'sided' if is_counted else 'compared' }} as baselines
    ) as nearer
)
{%- endmacro %}


{% macro _readings(scope, scan, watches) -%}
    {%- set level = "case when metric = 'count' then ln(nullif(reading, 0)) else reading end" %}
    {%- set names = ['watch', 'rule_number', 'metric', 'watched_facet', 'youngest', 'lookback', 'window_length', 'stride'] %}
    {%- set settings = [] %}
    {%- for watch in watches %}
        {%- do settings.append([
            watch.number,
            watch.rule.number,
            failloud._text(failloud._literal(watch.metric)),
            watch.facet,
            -1 if watch.judges_today else 0,
            watch.lookback,
            watch.window,
            scope.calendar.cycle if watch.rule.same_weekday else 1,
        ]) %}
    {%- endfor -%}
watches as ({{ failloud._constant_rows(names, settings) }}),
readings as (
    select
        watches.*, facet, days.slice, category, days.age, day_rows
        {%- for name in ['reading', 'trials', 'log_variance', 'log_skew'] %},
        {{ failloud._double(failloud._by_watch(watches, name)) }} as {{ name }}
        {%- endfor %}
    from days
    inner join watches on watched_facet = case when facet = -1 then 0 else facet end and (facet <> -1 or youngest = -1)
    {%- for amount in scan.percentiles %}
    {#- Percentiles cannot be added up, so they take a pass of their own. #}
    left join (
        select slice, age
            {%- for name, fraction in failloud._percentile_metrics().items() %},
            {{ failloud._percentile(amount, fraction) }} as {{ name }}_of_{{ amount }}
            {%- endfor %}
        from dated
        group by slice, age
    ) as of_{{ amount }} on of_{{ amount }}.slice = days.slice and of_{{ amount }}.age = days.age
    {%- endfor %}
),
stepped as (
    select
        readings.*,
        abs({{ level }} - lead({{ level }}, {{ scope.calendar.cycle }})
            over (partition by watch, facet, slice, category order by age)) as step
    from readings
)
{%- endmacro %}


{# `compared`, with how many of the day's values lie below and above its window's median. #}
{% macro _sides(watches, columns) -%}
    {%- set amount = failloud._by_watch(watches, 'amount') -%}
sided as (
    select
        compared.{{ columns | join(', compared.') }},
        count(case when {{ amount }} < middle then 1 end) as below,
        count(case when {{ amount }} > middle then 1 end) as above
    from compared
    left join dated
        on dated.slice = compared.slice
        and dated.age = case when watch in ({{ watches | map(attribute='number') | join(', ') }}) then compared.age end
    group by compared.{{ columns | join(', compared.') }}
)
{%- endmacro %}
