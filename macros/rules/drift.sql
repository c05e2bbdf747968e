{#
    Each recent day is like the days before: in its number of rows, in a column's numbers, or with
    `categorical` in its values. A `metric`, `warn` or `error` replaces that judgement with fixed thresholds.
#}
{% macro drift(column_name=none, time=none, metric=none, direction='both', warn=none, error=none, categorical=false) %}
    {% set has_levels = warn is not none or error is not none %}
    {% set usual_metrics = ['count'] if not column_name else ['category_shares'] if categorical else ['median', 'p5', 'p95'] %}
    {{ return(failloud._daily_rule('drift', column_name, time, kwargs, {
        'has_thresholds': has_levels or metric is not none,
        'metrics': usual_metrics if metric is none else [metric] if metric is string else metric | list,
        'categorical': categorical,
        'direction': direction,
        'warn': warn if has_levels else '20%',
        'error': error if has_levels else '50%',
    })) }}
{% endmacro %}


{% test drift(model) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.drift(**options)], **check_options) }}
{% endtest %}


{% macro _drift(rule, checked) %}
    {% set known = ['count', 'sum', 'median', 'p5', 'p95', 'null_share', 'category_shares'] %}
    {% if not rule.metrics or rule.metrics | reject('in', known) | list or rule.direction not in ['up', 'down', 'both'] %}
        {% do exceptions.raise_compiler_error(
            "failloud: drift takes a metric of " ~ known | join(', ') ~ ", and a direction of up, down or both."
        ) %}
    {% endif %}
    {% if not rule.has_thresholds %}
        {% set habit = 'number of rows a ' ~ rule.per if not rule.columns else 'values' if rule.categorical else 'size and spread' %}
        {{ return(failloud._judged_days('keep its usual ' ~ habit)) }}
    {% endif %}
    {% set verb = {'up': 'rise', 'down': 'fall', 'both': 'move'}[rule.direction] %}
    {% set period = {'day': 'daily', 'week': 'weekly', 'month': 'monthly'}[rule.per] %}
    {% set must = 'not %s %s from its usual %s %s' | format(verb, rule.error or rule.warn, period, rule.metrics | join(', ')) %}
    {{ return(failloud._judged_days(must ~ (' (' ~ rule.warn ~ ' warns)' if rule.error and rule.warn else ''))) }}
{% endmacro %}


{% macro _drift_watches(rule, scan) %}
    {% if rule.has_thresholds %}
        {{ return(failloud._metric_watches(rule, scan)) }}
    {% elif not rule.columns %}
        {{ return([failloud._count_watch(rule)]) }}
    {% endif %}

    {% if rule.categorical %}
        {% set watches = [failloud._category_watch(rule, scan)] %}
        {% set shares = [('null', 'NULL', failloud._rows_where(scan, failloud._column(rule.columns[0]) ~ ' is null'), 0.3)] %}
    {% else %}
        {% set watches = [failloud._size_watch(rule, scan)] %}
        {% set number = failloud._number(scan, rule) %}
        {% set amounts = failloud._total(scan, 'count(' ~ number.amount ~ ')') %}
        {% set shares = [
            ('null', 'NULL or NaN', 'day_rows - ' ~ amounts, 0.3),
            ('zero', '0', amounts ~ ' - ' ~ failloud._total(scan, 'count(' ~ number.size ~ ')'), 0.2),
            ('sign', 'negative', failloud._total(scan, 'count(case when ' ~ number.amount ~ ' < 0 then 1 end)'), 0.2),
        ] %}
    {% endif %}
    {% for share in shares if rule.direction != 'up' %}
        {% do watches.append(failloud._share_watch(rule, *share)) %}
    {% endfor %}
    {{ return(watches) }}
{% endmacro %}


{% macro _metric_watches(rule, scan) %}
    {% set levels = rule.metrics | reject('in', ['null_share', 'category_shares']) | list %}
    {% set watches = failloud._level_watches(rule, scan, levels) if levels else [] %}
    {% if 'null_share' in rule.metrics %}
        {% set nulls = failloud._rows_where(scan, failloud._column(rule.columns[0]) ~ ' is null') %}
        {% do watches.append(failloud._share_threshold_watch(rule, nulls, 'NULL')) %}
    {% endif %}
    {% if 'category_shares' in rule.metrics %}
        {% do watches.append(failloud._share_threshold_watch(rule, 'hits', facet=failloud._category(scan, rule.columns[0]))) %}
    {% endif %}
    {{ return(watches) }}
{% endmacro %}
