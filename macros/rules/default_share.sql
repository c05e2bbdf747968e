{# A field that its producer stops sending is read as its default, or as zero or blank. #}
{% macro default_share(column_name, value=0, time=none, warn=none, error=none) %}
    {{ return(failloud._daily_rule('default_share', column_name, time, kwargs, {
        'default': value, 'direction': 'up', 'has_thresholds': warn is not none or error is not none,
        'warn': warn or '10%', 'error': error or '20%',
    })) }}
{% endmacro %}


{% test default_share(model) %}
    {% set options, check_options = failloud._split_options(kwargs) %}
    {{ failloud.check(model, [failloud.default_share(**options)], **check_options) }}
{% endtest %}


{% macro _default_share(rule, checked) %}
    {{ return(failloud._judged_days('not be taken over by its default, as when the producer stops sending it')) }}
{% endmacro %}


{% macro _default_share_watches(rule, scan) %}
    {% set column = failloud._column(rule.columns[0]) %}
    {% set default = rule.default | string %}
    {% if rule.default is boolean %}
        {% set predicates = {default | lower: column ~ ' = ' ~ default | lower} %}
    {% elif rule.default is number %}
        {% set number = column if rule.shows_values else failloud._unless_garbled(column, 'decimal', column, 'null') %}
        {% set predicates = {'0': number ~ ' = 0', default: number ~ ' = ' ~ default} %}
    {% else %}
        {% set text = 'trim(' ~ failloud._text(column) ~ ')' %}
        {% set predicates = {'0 or blank': failloud._full_match(text, '(0+([.]0*)?)?')} %}
        {% if default | trim not in ['', '0'] %}
            {% do predicates.update({"'" ~ default ~ "'": text ~ ' = ' ~ failloud._literal(default | trim)}) %}
        {% endif %}
    {% endif %}
    {% set watches = [] %}
    {% for label, predicate in predicates.items() %}
        {% set hits = failloud._rows_where(scan, predicate) %}
        {% do watches.append(
            failloud._share_threshold_watch(rule, hits, label) if rule.has_thresholds else failloud._share_watch(rule, 'default', label, hits, 0.2)
        ) %}
    {% endfor %}
    {{ return(watches) }}
{% endmacro %}
