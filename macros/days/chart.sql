{#
    The other ending of the guards' query, for a report's charts: each day's reading and band from
    `weighed`, and its verdict from `ranked`. Of each rule it keeps the series on which a day failed,
    warned or would have but for being accepted, three at most; or else the first.

    It yields the lines that macros/commands/charts.sql describes.
#}
{% macro _charted_days(scope, watches, is_accepted) -%}
    {%- set drawn = [] %}
    {%- for watch in watches if watch.get('title') %}
        {%- set is_shown = watch.rule.shows_values %}
        {%- set low, high = watch.get('band', ['low', 'high']) %}
        {%- set figure = is_shown and ('exp(%s)' if watch.metric == 'size' else '%s') %}
        {%- set title = [failloud._literal(watch.title)] %}
        {%- do title.append("' ' || category" if is_shown else "' a value'") if watch.facet %}
        {%- do title.append(failloud._literal(', ' ~ failloud._shown_name(scope.by, scope) ~ ' ') ~ ' || slice') if scope.by and is_shown %}
        {%- do drawn.append({
            'number': watch.number,
            'seen': figure and figure | format('seen'),
            'low': figure and figure | format(low),
            'high': figure and figure | format(high),
            'measure': "'hidden'" if not is_shown else "'share'" if watch.metric in ['share', 'category'] else "'number'",
            'is_evidence': watch.get('is_evidence') and 1,
            'title': title | join(' || '),
        }) %}
    {%- endfor %}
    {%- set series = 'owner, watch, slice, category' -%}
select {{ failloud._chart_line([
    'owner', 'measure', failloud._first_day_text(scope.calendar, scope.lookback), 'verdict', 'seen', 'low', 'high', 'title',
]) }} as failloud_line
from (
    select rated.*, dense_rank() over (partition by owner order by worst, {{ failloud._by_watch(drawn, 'is_evidence', 0) }}, watch, weight desc, slice, category) as series_place
    from (
        select
            marked.*,
            min(case when told < 2 then told when is_accepted and grade < 2 then 2 else 3 end) over (partition by {{ series }}) as worst,
            sum(coalesce(size, 0)) over (partition by {{ series }}) as weight
        from (
            select
                {{ series }}, age, grade, told, is_accepted, size, seen, low, high, measure, title,
                case
                    when told = 0 then 'failed' when told = 1 then 'warned' when is_accepted then 'accepted'
                    when grade = 2 then 'unjudged' else 'passed'
                end as verdict
            from (
                select
                    {{ series }}, facet, age, grade, case when facet > 0 then seen else day_rows end as size,
                    {{ is_accepted }} as is_accepted
                    {%- for name in ['seen', 'low', 'high'] %},
                    {{ failloud._double(failloud._by_watch(drawn, name)) }} as {{ name }}
                    {%- endfor %},
                    {{ failloud._by_watch(drawn, 'measure') }} as measure,
                    {{ failloud._by_watch(drawn, 'title') }} as title
                from labelled
                where watch in ({{ drawn | map(attribute='number') | join(', ') }}) and day_rows is not null
            ) as readings_drawn
            left join (
                select watch, facet, slice, category, age, grade as told from ranked where place = 1
            ) as verdicts using (watch, facet, slice, category, age)
        ) as marked
    ) as rated
) as placed_series
where series_place = 1 or series_place <= 3 and worst < 3
{%- endmacro %}
