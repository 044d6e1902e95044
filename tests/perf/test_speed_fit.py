"""The fit finds what made its data, keeps held-out runs out, and matches what is shipped."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from inferlab.course.lessons.accuracy._held_out import LEFT_OUT, summary
from inferlab.course.lessons.accuracy.facts import facts
from inferlab.perf import cost_model
from inferlab.perf.calibration.kernels import Timing
from inferlab.perf.calibration.value import built_in_calibration
from inferlab.perf.engines import PROFILES
from tests.reference_data import DATA, needs_reference_data
from tooling.fit_kernels import fit_timing
from tooling.fit_speed import HELD_OUT
from tooling.paths import ROOT
from tooling.speed_fit import validation
from tooling.speed_fit.kernel_tables import Calls
from tooling.speed_fit.runs import QUANTITIES, is_old, model_finder, read_runs
from tooling.speed_fit.sources import COLUMNS, MAY_SHIP, published_rows, read_csv
from tooling.speed_fit.unknowns import PULL

PLAIN_ROW = dict.fromkeys(COLUMNS, "") | {
    **{"model": "llama-3.1-8b", "device": "h100", "pp": "1", "ep": "1", "weights": "bf16"},
    **{"kv": "bf16", "engine": "vllm", "load": "closed"},
    **{"input_tokens": "1000", "output_tokens": "500"},
}


def made_up_runs():
    """From an engine whose layers take four times as long as the fit expects."""
    plausible = validation.calibration_at(np.zeros(len(PULL)))
    vllm = plausible.constants("vllm")
    truth = replace(plausible, engines=(("vllm", vllm._replace(layer_s=4 * vllm.layer_s)),))
    rows = (PLAIN_ROW | {"tp": a, "users": b} for a, b in product("1248", ("1", "8", "64")))
    runs, _ = read_runs(rows, model_finder(None))
    return [replace(run, measured={"tpot": run.predicted(truth)["tpot"]}) for run in runs]


def held_out_tpot_s(runs):
    predicted = validation.held_out(runs, ["by_deployment"])["by_deployment"]
    return [predicted[run]["tpot"] for run in runs]


def test_a_held_out_run_is_predicted_from_the_others_alone():
    runs = made_up_runs()
    honest = held_out_tpot_s(runs)
    assert honest == pytest.approx([run.measured["tpot"] for run in runs], rel=0.05)
    # If its own runs leaked into a deployment's fit, its prediction would follow them.
    runs[:3] = [replace(run, measured={"tpot": 1.1 * run.measured["tpot"]}) for run in runs[:3]]
    moved = held_out_tpot_s(runs)
    assert moved[:3] == pytest.approx(honest[:3], rel=1e-3)
    assert moved[3:] != pytest.approx(honest[3:], rel=1e-3)


def test_an_interval_is_tested_on_runs_that_did_not_set_it():
    runs = made_up_runs()
    # Each deployment has its own error, so the first and the last lie outside the others' range.
    predicted = {run: {"tpot": run.measured["tpot"] * run.deployment.tp} for run in runs}
    every = dict.fromkeys(LEFT_OUT, predicted)
    every["by_deployment"] = {run: {"tpot": 1.1 * each["tpot"]} for run, each in predicted.items()}
    assert validation.share_inside(runs, every, "by_deployment", "tpot") == 0.5


def test_one_long_sweep_does_not_set_the_interval_alone():
    few = made_up_runs()
    many = [replace(few[0], row=few[0].row | {"source": "another"}) for _ in range(500)]
    predicted = {
        run: {"tpot": run.measured["tpot"] / (2 if run in few else 1)} for run in few + many
    }
    assert validation.band(few + many, dict.fromkeys(LEFT_OUT, predicted), "tpot") == [1, 2]


def test_the_kernel_fit_finds_the_constants_that_made_its_timings():
    random = np.random.default_rng(0)
    read_s, arithmetic_s, elements_s = 10 ** random.uniform(-7, -3, (3, 500))
    seconds = 4e-6 + np.hypot(read_s / 0.9, arithmetic_s / 0.5) + 2 * elements_s
    seconds[:25] *= 10  # A few timings are wild.
    found = fit_timing(Calls(set(), seconds, read_s, arithmetic_s, elements_s))
    assert found == pytest.approx(Timing(4e-6, 0.9, 0.5, 2), rel=0.05)


def test_the_shipped_runs_may_be_shipped_and_the_fit_times_them_as_predict_does():
    rows = read_csv(HELD_OUT)
    assert {row["source"] for row in rows} <= MAY_SHIP
    runs, _ = read_runs(rows[::15], model_finder(None))
    assert len(runs) > 80
    for run in (run for run in runs if run.users == run.batch):
        by_formula = run.by_formula(cost_model(run.deployment))
        assert by_formula == pytest.approx(run.predicted(built_in_calibration()))


@needs_reference_data
@pytest.mark.parametrize("engine", PROFILES)
def test_the_releases_that_a_result_names_are_those_of_the_runs(engine):
    def minor_releases(text):
        return [tuple(map(int, each)) for each in re.findall(r"(?:^|\s)(\d+)\.(\d+)", text)]

    rows = [row for row in published_rows(DATA) if row["engine"] == engine and not is_old(row)]
    timed = [each for row in rows for each in minor_releases(row["release"])]
    named = minor_releases(PROFILES[engine].timed_releases)
    assert (min(timed), max(timed)) == (named[0], named[-1])


@needs_reference_data
def test_predict_does_at_least_as_well_on_the_runs_as_the_page_claims_for_unseen_ones():
    rows = [row for row in published_rows(DATA) if row["load"] in ("closed", "decode")]
    runs = [run for run in read_runs(rows[::5], model_finder(DATA))[0] if not run.is_old]
    predicted = {run: run.predicted(built_in_calibration()) for run in runs}
    for quantity in QUANTITIES:
        found = validation.score(validation.ratios(runs, predicted, quantity))
        assert found["median"] <= summary()["scores"]["by_model"][quantity]["median"]


def test_the_manual_and_the_readme_quote_the_errors_that_were_found():
    manual, found = (ROOT / "docs" / "accuracy.md").read_text(encoding="utf-8"), facts()
    order = ("tpot", "throughput", "ttft")
    for name in (*LEFT_OUT, "classroom", "old_releases", "dense", "moe"):
        cells = " | ".join(found[f"{quantity}_{name}"] for quantity in order)
        assert cells.replace("\N{NO-BREAK SPACE}", " ") in manual
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    assert f"{found['tpot_by_source_median']} in time per token" in readme
