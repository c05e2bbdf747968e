"""Sets an existing dbt project up: the package, the hooks, and first drafts of its contracts."""

from failloud.init.plan import InitOptions, SetupPlan, plan_init
from failloud.init.remote import Remote
from failloud.init.summary import summarise

__all__ = ["InitOptions", "Remote", "SetupPlan", "plan_init", "summarise"]
