from inferlab.sizing.roofline import CLASSROOM_EFFICIENCY
from inferlab.wording import percent


def facts() -> dict[str, str]:
    return {"efficiency": percent(CLASSROOM_EFFICIENCY)}
