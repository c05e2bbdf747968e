{# The body of a test: one row for each value that breaks one of `rules`. #}
{% macro check(relation, rules, contract=none, owner=none, lookback=none, plan=none) %}
    {% do config(tags=['failloud'], fail_calc='coalesce(sum(row_count), 0)') %}
    {% if lookback or rules is sequence and rules | select('mapping') | selectattr('is_graded') | list %}
        {# dbt puts this after fail_calc, so one query can fail on some rows and only warn of others. #}
        {% do config(error_if='!= 0 and min(warning_only) = 0') %}
    {% endif %}
    {{ return(failloud._test_sql(relation, rules, contract, owner, lookback, plan) if execute else '') }}
{% endmacro %}


{% macro _test_sql(relation, rules, contract, owner, lookback, plan) %}
    {% if not rules or rules is mapping or rules | reject('mapping') | list %}
        {% do exceptions.raise_compiler_error(
            "failloud: check takes a list of rules, such as [failloud.required('id')]."
        ) %}
    {% endif %}

    {% set checked = failloud._aliased(relation, 'checked') %}
    {% set window = failloud._window(lookback, relation) if lookback else {} %}
    {% set built = failloud._built_rules(rules | list + window.get('rules', []), relation, {'is_recent': window.get('predicate')}) %}
    {% set notes = [] %}
    {% for rule in built %}
        {% do notes.append({
            'kind': rule.kind,
            'columns': rule.names,
            'reads': (rule.names + [rule.get('time'), rule.get('by'), window.get('time')] + rule.get('entity', []))
                | select | list,
            'must': rule.must,
            'in_words': rule.get('in_words'),
            'fix': rule.get('fix'),
            'skipped': rule.get('skipped'),
            'where': rule.where,
            'tolerate': rule.tolerate,
            'key': rule.key,
        }) %}
    {% endfor %}

    {# The compiled SQL is all that the on-run-end hook sees of this call: see _notes. #}
    {% set header = {'contract': contract, 'owner': owner, 'from': checked, 'since': window.get('since'), 'rules': notes} %}
    {{ return('-- failloud check: ' ~ tojson(header) ~ '\n' ~ failloud._failures(built, checked, plan)) }}
{% endmacro %}


{# Each rule with its SQL. `settings` are what every one of them is told besides. #}
{% macro _built_rules(rules, relation, settings) %}
    {% set shows_values = failloud._enabled('failloud_show_values') %}
    {% set built = [] %}
    {% for given in failloud._respelt_rules(rules, relation) %}
        {% set rule = dict(given, number=loop.index, relation=relation, shows_values=shows_values and not given.pii, **settings) %}
        {% do rule.update(failloud['_' ~ rule.kind](rule, failloud._aliased(relation, 'checked'))) %}
        {% do built.append(rule) %}
    {% endfor %}
    {{ return(built) }}
{% endmacro %}


{# What `check` recorded in a test's compiled SQL, or none for any other test. #}
{% macro _notes(test) %}
    {% set header = modules.re.search('-- failloud check: (.+)', test.compiled_code or '') %}
    {{ return(fromjson(header.group(1)) if header else none) }}
{% endmacro %}
