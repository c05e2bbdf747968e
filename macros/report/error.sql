{# The message for a test whose query failed, most often because a column is gone. #}
{% macro _explain_error(result, notes) %}
    {% set test = result.node %}
    {% set relation = failloud._subject(test.unique_id).name %}
    {% set present = failloud._columns_present(result, notes) %}

    {% set paths = notes.get('paths', {}) %}
    {% set missing, keys = failloud._members_lacking(result, paths), [] %}
    {% for name in notes.rules | map(attribute='reads') | sum(start=[]) + paths | list if present %}
        {% set column = paths.get(name, [name])[0] %}
        {% do missing.append(column) if column | lower not in present | map('lower') %}
    {% endfor %}
    {% for rule in notes.rules %}
        {% for name in rule.reads if name in missing or paths.get(name, [name])[0] in missing %}
            {% do keys.append(rule.key) %}
        {% endfor %}
    {% endfor %}

    {% if not missing %}
        {{ return(failloud._diagnostic(
            'error[not-checked]: the rules for ' ~ relation ~ ' could not run',
            [],
            failloud._origin(test, notes, []) + [('help', "dbt prints the warehouse's error below")]
        )) }}
    {% endif %}
    {% set fix = 'update the models downstream,\nthen rename or remove the column in' %}
    {{ return(failloud._diagnostic(
        'error[missing-column]: ' ~ relation ~ ' has no column '
            ~ failloud._printable(missing | unique | join(', '), 400),
        ['it has ' ~ failloud._printable(present | join(', '), 400)] if present else [],
        failloud._origin(test, notes, keys) + [
            ('help', failloud._help(notes, fix))
        ]
    )) }}
{% endmacro %}


{# The members whose path leads through the name that, by the error, a struct lacks. #}
{% macro _members_lacking(result, paths) %}
    {% set complaints = {
        'duckdb': 'Could not find key "%s" in struct',
        'postgres': 'column "%s" (not found in data type|in record data type)',
        'bigquery': 'Field name %s does not exist in STRUCT',
        'spark, databricks': 'No such struct field `%s`',
        'trino': "Column 'checked[.].+[.]%s([.].+)?' cannot be resolved",
    } %}
    {% set lacking = [] %}
    {% for name, path in paths.items() %}
        {% for step in path[1:] if modules.re.search(
            '(?i)' ~ complaints.values() | join('|') | replace('%s', modules.re.escape(step)), result.message or ''
        ) %}
            {% do lacking.append(name) %}
        {% endfor %}
    {% endfor %}
    {{ return(lacking) }}
{% endmacro %}


{#
    The checked relation's columns, if the error says that one of them is missing, and otherwise none.
    Jinja cannot catch a failed query, and only that error proves that the relation itself can be read.
#}
{% macro _columns_present(result, notes) %}
    {% set complaints = {
        'duckdb': '"checked" does not have a column',
        'postgres, redshift': 'column checked[.].+ does not exist',
        'snowflake': "invalid identifier 'CHECKED[.]",
        'bigquery': 'not found inside checked',
        'spark, databricks': '`checked`[.].+ cannot be resolved',
        'trino': "Column 'checked[.].+ cannot be resolved",
    } %}
    {% if not modules.re.search(complaints.values() | join('|'), result.message or '') %}
        {{ return(none) }}
    {% endif %}

    {% set query = failloud._ephemerals(result.node) ~ 'select * from ' ~ notes['from'] %}
    {{ return(dbt.get_columns_in_query(query)) }}
{% endmacro %}
