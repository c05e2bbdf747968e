{# One message for each rule that a failed or warned test found broken. `told` holds the missing days so far. #}
{% macro _explain_failure(result, notes, told) %}
    {% set test = result.node %}
    {% set relation = failloud._subject(test.unique_id).name %}
    {% set top_values = failloud._top_values(failloud._compiled_sql(test)) %}

    {% set messages = [] %}
    {% for rule in notes.rules %}
        {% set rows = top_values | selectattr('rule_number', 'equalto', loop.index) | list %}
        {% set missing = [] %}
        {% for row in rows if rule.in_words and ': no rows: ' in row.value %}
            {% do missing.append((relation, row.value, row.warning_only, result.status)) %}
        {% endfor %}
        {# Each scope, and in the generic style each rule, finds the same missing day. #}
        {% if rows and (rows | length > missing | length or missing | reject('in', told) | list) %}
            {% do told.extend(missing) %}
            {% set level = 'error' if result.status == 'fail' and not rows[0].warning_only else 'warning' %}
            {% set clause = (rule.columns | join(', ') or relation) ~ ' must ' ~ rule.must ~ (
                ', where ' ~ rule.where.split() | join(' ') if rule.where else ''
            ) %}
            {% set fix = rule.fix or 'change the rule in' %}
            {% do messages.append(failloud._diagnostic(
                level ~ '[' ~ rule.kind ~ ']: ' ~ failloud._printable(clause, 200),
                (failloud._list_statements if rule.in_words else failloud._describe_values)(rule, relation, rows),
                [('snoozed', failloud._snooze_note(rule))] + failloud._origin(test, notes, [rule.key]) + [('help', failloud._help(notes, fix))]
            )) %}
        {% endif %}
    {% endfor %}
    {{ return(messages) }}
{% endmacro %}


{% macro _snooze_note(rule) %}
    {% set reason = ': ' ~ failloud._printable(rule.snooze_reason | string, 200) if rule.snooze_reason else '' %}
    {{ return('until ' ~ rule.snoozed_until ~ reason if rule.snoozed_until else none) }}
{% endmacro %}


{# Each broken rule's commonest values, with that rule's totals. Only these leave the warehouse. #}
{% macro _top_values(test_sql, most=5) %}
    {% set columns = ['rule_number', 'value', 'row_count', 'all_rows', 'all_values', 'warning_only'] %}
    {% set query %}
        select {{ columns | join(', ') }}
        from (
            select
                failures.*,
                sum(row_count) over (partition by rule_number) as all_rows,
                count(*) over (partition by rule_number) as all_values,
                row_number() over (partition by rule_number order by warning_only, row_count desc, value) as place
            from (
                {{ test_sql }}
            ) as failures
        ) as ranked
        where place <= {{ most }}
        order by rule_number, place
    {% endset %}

    {# By position, because engines disagree on the letter case of a result's column names. #}
    {% set rows = [] %}
    {% for row in run_query(query).rows %}
        {% do rows.append(dict(zip(columns, row))) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro _describe_values(rule, relation, rows) %}
    {% set total = rows[0].all_rows | int %}
    {% set summary = failloud._count(total, 'row') ~ ' of ' ~ relation
        ~ (' breaks' if total == 1 else ' break') ~ ' this rule'
        ~ (', more than the ' ~ rule.tolerate ~ ' tolerated' if rule.tolerate else '') %}
    {% if rows[0].value is none %}
        {{ return([summary if rule.kind == 'required' or not rule.columns else summary ~ ' (values hidden)']) }}
    {% endif %}

    {% set lines = [summary ~ ':'] %}
    {% set line = '  %' ~ total | string | length ~ 'd  %s' %}
    {% for row in rows %}
        {% do lines.append(line | format(row.row_count | int, "'" ~ failloud._printable(row.value, 80) ~ "'")) %}
    {% endfor %}
    {% set other_values = rows[0].all_values | int - rows | length %}
    {% if other_values %}
        {% set other_rows = total - rows | map(attribute='row_count') | sum | int %}
        {% do lines.append(line | format(other_rows, 'in ' ~ failloud._count(other_values, 'more value'))) %}
    {% endif %}
    {{ return(lines) }}
{% endmacro %}


{% macro _list_statements(rule, relation, rows) %}
    {% set lines = ['in ' ~ relation ~ ':'] %}
    {% for row in rows %}
        {% set text = modules.re.sub('(?<=[0-9])[.]0+\\b', '', row.value) %}
        {% set is_lesser = row.warning_only and not rows[0].warning_only %}
        {% do lines.append('  ' ~ failloud._printable(text, 200) ~ (' (a warning)' if is_lesser else '')) %}
    {% endfor %}
    {% set others = rows[0].all_values | int - rows | length %}
    {{ return(lines + ['  and ' ~ others ~ ' more'] if others else lines) }}
{% endmacro %}
