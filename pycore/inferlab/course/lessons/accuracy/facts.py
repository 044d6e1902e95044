from inferlab.common.wording import duration, number, percent
from inferlab.course.lessons.accuracy._held_out import summary
from inferlab.perf import deploy
from inferlab.perf.calibration.value import BAND_COVERS, built_in_calibration
from inferlab.perf.cost.queries import decode_step
from inferlab.perf.cost.roofline import CLASSROOM_EFFICIENCY
from inferlab.perf.engines import PROFILES

_NO_BREAK = "\N{NO-BREAK SPACE}"


def _scores() -> dict[str, str]:
    """Named as `tpot_by_model` for the median and p90 together, and `tpot_by_model_p90` for one."""
    found = {}
    for column, quantities in summary()["scores"].items():
        for quantity, score in quantities.items():
            worded = {name: percent(abs(share)) for name, share in score.items() if name != "runs"}
            worded["runs"] = number(score["runs"])
            found[f"{quantity}_{column}"] = f"{worded['median']} / {worded['p90']}"
            found |= {f"{quantity}_{column}_{name}": words for name, words in worded.items()}
    return found


def facts() -> dict[str, str]:
    calibration, groups = built_in_calibration(), summary()["groups"]
    intervals = {
        f"{quantity}_{kind}": f"{low:.2f} to {high:.2f}".replace(" ", _NO_BREAK)
        for (quantity, kind), (low, high) in calibration.bands
    }
    replica = deploy("llama-3.1-70b", "h200", weights="fp8")
    step = decode_step(replica, 1, 1)
    return {
        **_scores(),
        **intervals,
        **{f"groups_{name}": number(count) for name, count in groups.items()},
        "constants": number(len(calibration.constants("vllm"))),
        "efficiency": percent(CLASSROOM_EFFICIENCY),
        "weight_bandwidth": percent(step.matrices.bytes_per_s / replica.device.bytes_per_s),
        "layer": duration(step.layers_s / len(replica.model.layers), 2),
        "eighty_layers": duration(step.layers_s, 2),
        "covers": percent(BAND_COVERS),
        **{f"timed_{name}": profile.timed_releases for name, profile in PROFILES.items()},
        "vllm_release": PROFILES["vllm"].release,
    }
