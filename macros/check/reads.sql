{# The user's SQL, with the rule's `reads` in place of {relation_1}, {relation_2} and so on. #}
{% macro _with_relations(sql, rule, in_words=false) %}
    {% set reads = rule.get('reads') %}
    {% if not reads %}
        {{ return(sql) }}
    {% elif reads is string or reads is not sequence or reads | selectattr('render', 'undefined') | list %}
        {% do exceptions.raise_compiler_error("failloud: reads takes a list of ref() and source() calls.") %}
    {% endif %}

    {% set parts = [] %}
    {% for part in modules.re.split('[{]relation_([0-9]+)[}]', sql) %}
        {% if loop.index is odd %}
            {% do parts.append(part) %}
        {% elif part | int >= 1 and part | int <= reads | length %}
            {# The bare name, since --empty would make it a subquery, which needs an alias or brings its own. #}
            {% set relation = reads[part | int - 1] %}
            {% do parts.append(relation.identifier | replace('__dbt__cte__', '') if in_words else relation.render()) %}
        {% else %}
            {% do exceptions.raise_compiler_error(
                "failloud: " ~ rule.kind ~ " names {relation_" ~ part ~ "}, but reads lists " ~ failloud._count(reads | length, 'relation') ~ "."
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(parts | join) }}
{% endmacro %}


{# The user's SQL on one line, for a message. #}
{% macro _cited(sql, rule) %}
    {{ return('`' ~ failloud._with_relations(sql, rule, in_words=true).split() | join(' ') | truncate(120) ~ '`') }}
{% endmacro %}
