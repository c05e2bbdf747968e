{#
    A line for each column whose values this run would round or cut. Types alone would stop healthy
    models, so where they leave a doubt the rows decide. `alters` says that dbt gives the table the
    SQL's types, which puts the old rows at risk and not the new.
#}
{% macro _lossy_columns(alters, has_same_members) %}
    {% if target.type not in ['duckdb', 'postgres'] %}
        {{ return([]) }}
    {% endif %}
    {% set rows = '(\n' ~ model.compiled_code ~ '\n)' %}
    {% set stored, selected = failloud._exact_types(this.render()), failloud._exact_types(rows) %}
    {# To round to a declared type is what the model asks for. #}
    {% set declared = [] %}
    {% for column in model.columns.values() if config.get('contract').enforced and column.data_type and column.name | lower in selected %}
        {% set name = failloud._quote(selected[column.name | lower].name) %}
        {% do declared.append('cast(null as %s) as %s' | format(api.Column.translate_type(column.data_type), name)) %}
    {% endfor %}
    {% do selected.update(failloud._exact_types('(select ' ~ declared | join(', ') ~ ')')) if declared %}

    {% set lines, counts = [], [] %}
    {% for key, new in selected.items() if key in stored and new.type != stored[key].type %}
        {% set old = stored[key] %}
        {% set source, destination = (old, new) if alters else (new, old) %}
        {% set changes = failloud._changes_value(failloud._quote(source.name), source.type, destination.type, has_same_members) %}
        {% if changes %}
            {% do lines.append('%s is %s in the SQL, but %s in the table' | format(new.name, new.type, old.type)) %}
            {% do counts.append('count(case when %s then 1 end) as changed_%s' | format(changes, counts | length)) %}
        {% endif %}
    {% endfor %}
    {# Only a first batch runs the guard, and it cannot speak for the others. #}
    {% if not lines or config.get('incremental_strategy') == 'microbatch' and not alters %}
        {{ return(lines) }}
    {% endif %}
    {% set found = run_query('select ' ~ counts | join(', ') ~ ' from ' ~ (this.render() if alters else rows) ~ ' as written')[0] %}
    {% set lossy = [] %}
    {% for line in lines %}
        {% set changed = found[loop.index0] | int %}
        {% do lossy.append(failloud._printable(line, 400) ~ ', which changes ' ~ failloud._count(changed, 'value')) if changed %}
    {% endfor %}
    {{ return(lossy) }}
{% endmacro %}


{# The name and type of each column of a table or subquery, by its lower case. The adapters leave out a scale. #}
{% macro _exact_types(rows) %}
    {% set query = 'select * from ' ~ rows ~ ' as typed' %}
    {% if target.type == 'duckdb' %}
        {% set described = run_query('describe ' ~ query) %}
    {% else %}
        {% set described = run_query(
            'create temporary table failloud_types as ' ~ query ~ ' with no data;'
            ~ " select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = 'pg_temp.failloud_types'::regclass and attnum > 0"
        ) %}
        {% do run_query('drop table pg_temp.failloud_types') %}
    {% endif %}
    {% set types = {} %}
    {% for row in described.rows %}
        {% do types.update({row[0] | lower: {'name': row[0], 'type': row[1]}}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}


{# SQL for whether a cast from `source` to `destination` changes the value. None if it keeps all, or the engine would refuse. #}
{% macro _changes_value(column, source, destination, has_same_members) %}
    {% set old, new = failloud._family(source), failloud._family(destination) %}
    {% set value = 'cast(%s as %s)' | format(column, source) %}
    {% set written = 'cast(%s as %s)' | format(value, destination) %}
    {% set is_nested = has_same_members and (old, new) == ('nested', 'nested') and 'json' not in (source ~ destination) | lower %}

    {% if old == 'string' and new in ['decimal', 'date'] %}
        {% set widest = 'double precision' if new == 'decimal' else 'timestamp' %}
        {{ return('cast(%s as %s) <> cast(%s as %s)' | format(written, widest, value, widest)) }}
    {% elif (old, new) == ('timestamp', 'time') %}
        {{ return(column ~ ' is not null') }}
    {% elif is_nested or (old, new) in [('string', 'integer'), ('timestamp', 'date'), ('integer', 'boolean'), ('decimal', 'boolean')]
        or failloud._is_coarser(destination, source) %}
        {{ return('cast(%s as %s) is distinct from %s' | format(written, source, value)) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{# Whether a type of number or time keeps fewer digits than another. #}
{% macro _is_coarser(type, other) %}
    {% set type, other = type | lower, other | lower %}
    {% set families = [failloud._family(type), failloud._family(other)] | unique | list %}
    {% if families not in [['timestamp'], ['time']] and families | reject('in', ['integer', 'decimal']) | list %}
        {{ return(false) }}
    {% elif type.startswith('double') %}
        {{ return(modules.re.match('u?(big|huge)int', other) is not none) }}
    {% elif type in ['real', 'float'] %}
        {{ return(not modules.re.match('u?(tiny|small)int', other)) }}
    {% endif %}
    {{ return(failloud._decimal_places(type) < failloud._decimal_places(other)) }}
{% endmacro %}


{% macro _decimal_places(type) %}
    {% set stated = modules.re.search('([0-9]+)[)]', type) %}
    {% set usual = {'integer': 0, 'decimal': 1000}.get(failloud._family(type), 6) %}
    {{ return(stated.group(1) | int if stated else {'s': 0, 'ms': 3, 'ns': 9}.get(type.split('_')[-1], usual)) }}
{% endmacro %}
