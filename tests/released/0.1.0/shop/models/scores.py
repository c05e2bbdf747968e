def model(dbt, session):
    try:
        scores = dbt.ref("customers")
    except ValueError:
        scores = None
    return scores
