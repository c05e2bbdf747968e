{# The footnotes that give the command to rebuild this model. `lead` comes before the command. #}
{% macro _refresh_advice(lead) %}
    {% set models = graph.nodes.values() | selectattr('resource_type', 'eq', 'model') | list %}
    {% set groups = {} %}
    {% for node in models %}
        {% do groups.update(dict.fromkeys(node.fqn[:-1 if node.version is none else -2][:2])) %}
    {% endfor %}

    {% set selectors, pinned = [], [] %}
    {% for node in failloud._models_to_refresh(models) if node.config.materialized != 'ephemeral' %}
        {% set name = node.name if node.version is none else node.name ~ '.v' ~ node.version %}
        {# A bare name would also select, and rebuild, all of a package or top folder with that name. #}
        {% do selectors.append('file:' ~ modules.re.split('[/\\\\]', node.path)[-1] if name in groups else name) %}
        {% if node.config.materialized == 'incremental' and node.config.full_refresh is false %}
            {% do pinned.append(name) %}
        {% endif %}
    {% endfor %}

    {% set command = 'dbt run --full-refresh --select ' ~ selectors | join(' ')
        ~ (' --target ' ~ target.name if invocation_args_dict.get('target') else '') %}
    {{ return([
        ('model', model.original_file_path),
        ('help', lead ~ '\n' ~ command),
        ('note', pinned and '`full_refresh: false` makes dbt ignore --full-refresh for ' ~ pinned | join(', ')
            ~ '.\nLift it for that run, or alter and backfill by hand.'),
    ]) }}
{% endmacro %}


{# This model, its incremental descendants, and the models between, which would pass on stale rows. #}
{% macro _models_to_refresh(models) %}
    {% set children = {} %}
    {% for node in models %}
        {% for parent in node.depends_on.nodes %}
            {% do children.setdefault(parent, []).append(node.unique_id) %}
        {% endfor %}
    {% endfor %}

    {# Each list is the queue of its own walk: down from the model, then up from the incremental ones.
       dbt 2's loop over a list does not see it grow, so these count. #}
    {% set below, needed = [model.unique_id], [] %}
    {% for n in range(models | length) %}
        {% do below.extend(children.get(below[n], []) | unique | reject('in', below) | list) if n < below | length %}
    {% endfor %}
    {% for id in below if graph.nodes[id].config.materialized == 'incremental' %}
        {% do needed.append(id) %}
    {% endfor %}
    {% for n in range(below | length) %}
        {% do needed.extend(graph.nodes[needed[n]].depends_on.nodes | select('in', below) | reject('in', needed) | list) if n < needed | length %}
    {% endfor %}

    {% set nodes = [] %}
    {% for id in below if id in needed %}
        {% do nodes.append(graph.nodes[id]) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}
