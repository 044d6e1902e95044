"""The form and the worked example, so that the page opens on an answer before Python starts."""

import json
from functools import cache


@cache
def facts() -> dict[str, str]:
    # Imported late, to keep the planner out of the memory snapshot.
    from inferlab.course.planning.calls import opening

    return {"opening": json.dumps(opening(), allow_nan=False, separators=(",", ":"))}
