{#
    PostgreSQL and Snowflake fold the name of a column that was created without quotes. So `unitPrice`
    in a contract may or may not be how the relation spells it, and only the catalog can tell.
#}
{% macro _respelt(names, relation) %}
    {% set mixed = [] %}
    {% for name in names if target.type in ['postgres', 'snowflake'] and name != name | lower %}
        {% do mixed.append(name) if target.type == 'postgres' or name != name | upper %}
    {% endfor %}
    {% if not mixed or relation is string or relation.is_cte %}
        {{ return(names) }}
    {% endif %}

    {% set present = adapter.get_columns_in_relation(relation) | map(attribute='name') | list %}
    {% set respelt = [] %}
    {% for name in names %}
        {% set is_folded = name in mixed and name not in present and failloud._fold(name | lower) in present %}
        {% do respelt.append(name | lower if is_folded else name) %}
    {% endfor %}
    {{ return(respelt) }}
{% endmacro %}


{# As _respelt, with each member under its alias. #}
{% macro _selectable(names, relation, members) %}
    {% set aliased = [] %}
    {% for name in names %}
        {% set member = members and members.get(failloud._unquoted(name)) %}
        {% do aliased.append(member.alias if member else name) %}
    {% endfor %}
    {{ return(failloud._respelt(aliased, relation)) }}
{% endmacro %}


{# For a message: a column's name, or the name of the member that it is the alias of. #}
{% macro _shown_name(column, rule) %}
    {% for name, member in rule.members.items() if member.alias == column %}
        {{ return(name) }}
    {% endfor %}
    {{ return(column) }}
{% endmacro %}


{% macro _respelt_rules(rules, relation, members) %}
    {% set names = [] %}
    {% for rule in rules %}
        {% do names.extend((rule.columns + [rule.get('time'), rule.get('by')] + rule.get('entity', [])) | select) %}
    {% endfor %}
    {% set spelt = failloud._selectable(names, relation, members) %}
    {{ return(rules if spelt == names else failloud._renamed(rules, dict(zip(names, spelt)))) }}
{% endmacro %}


{% macro _renamed(rules, spelling) %}
    {% set renamed = [] %}
    {% for rule in rules %}
        {% set changes = {} %}
        {% for key, value in rule.items() if value and key in ['columns', 'entity', 'time', 'by'] %}
            {% set found = [] %}
            {% for name in ([value] if value is string else value) %}
                {% do found.append(spelling[name]) %}
            {% endfor %}
            {% do changes.update({key: found[0] if value is string else found}) %}
        {% endfor %}
        {% do renamed.append(dict(rule, **changes)) %}
    {% endfor %}
    {{ return(renamed) }}
{% endmacro %}
