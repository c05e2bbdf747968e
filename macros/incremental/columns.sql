{# Column names, keyed by their lower case. A struct gives its members: address.city. #}
{% macro _column_paths(columns) %}
    {% set paths = {} %}
    {% for column in columns %}
        {% for leaf in (column.flatten() if column.flatten is defined else [column]) %}
            {% do paths.update({leaf.name | lower: leaf.name}) %}
        {% endfor %}
    {% endfor %}
    {{ return(paths) }}
{% endmacro %}


{# The same for the model's SQL, from a query that reads no rows. #}
{% macro _selected_paths(has_structs) %}
    {% set query = get_empty_subquery_sql(failloud._standalone(model.compiled_code), config.get('sql_header')) %}
    {% set columns = [] %}
    {% if has_structs %}
        {% do columns.extend(adapter.get_column_schema_from_query(query)) %}
    {% else %}
        {# Names are enough, and an adapter may complain of a type that it does not know. #}
        {% for name in run_query(query).column_names %}
            {% do columns.append({'name': name, 'dtype': ''}) %}
        {% endfor %}
    {% endif %}
    {% set paths = failloud._column_paths(columns) %}
    {% for name in failloud._unstored_columns() %}
        {% do paths.pop(name | lower, none) %}
    {% endfor %}
    {{ return(paths) }}
{% endmacro %}
