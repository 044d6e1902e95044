"""The order of plans, and which of them are on the frontier."""

from dataclasses import replace

from inferlab.planner.results import Plan


def by_cost(plan: Plan) -> tuple[float, float]:
    return plan.dollars_per_hour, plan.tpot_s.p90 or 0


def ranked(plans: list[Plan]) -> list[Plan]:
    """Cheapest first, and of equal cost the faster, with the frontier marked."""
    marked, fastest = [], -1.0
    for plan in sorted(plans, key=by_cost):
        speed = plan.tokens_per_s_per_user or 0
        marked.append(replace(plan, on_frontier=speed > fastest))
        fastest = max(fastest, speed)
    return marked
