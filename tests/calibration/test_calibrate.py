"""`inferlab calibrate`, and what the other commands do with its file."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

import inferlab
from inferlab.perf.calibration.adjustment import Adjustment
from tests.calibration import result_files as files
from tests.calibration.result_files import SECRET, appended, vllm_result

SAMPLE = Path(__file__).parent / "samples" / "calibration-1.json"
ON_H100 = "llama-3.1-8b --gpu h100"
LOAD = "--input-tokens 1000 --output-tokens 200"


def usual(users, **deployed):
    return inferlab.predict(inferlab.deploy("llama-3.1-8b", **deployed), 1000, 200, users)


def result(users, ttft=1, tpot=1, extra_s=0, **changed):
    """A server that differs from the built-in model by these factors."""
    found = usual(users, tp=changed.pop("tp", 1))
    times = 1e3 * (ttft * found.ttft_s + extra_s), 1e3 * (tpot * found.tpot_s + extra_s)
    return vllm_result(users, *times, **changed)


@pytest.fixture
def calibrate(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def calibrate(*contents, flags="", status=0):
        for number, content in enumerate(contents):
            Path(f"{number}.txt").write_text(content)
        names = " ".join(f"{number}.txt" for number in range(len(contents)))
        return run(f"calibrate {ON_H100} {names} --out mine.json --json {flags}", status=status)

    return calibrate


@pytest.mark.parametrize("server", [{"ttft": 1.5, "tpot": 1.5}, {"extra_s": 0.012}])
def test_three_runs_predict_the_rest_of_the_sweep(calibrate, run, server):
    found = calibrate(appended(*(result(users, **server) for users in (1, 16, 128))))
    assert found["runs"][1]["before"]["tpot_s"] == pytest.approx(usual(16).tpot_s)
    for users in (4, 16, 64):
        predicted = run(
            f"predict {ON_H100} {LOAD} --concurrency {users} --json --calibration mine.json"
        )
        real_s = result(users, **server)["mean_tpot_ms"] / 1e3
        assert predicted["tpot_s"] == pytest.approx(real_s, rel=0.04)
        assert predicted["intervals"]["tpot_s"][1] < 1.2 * real_s
        assert any("applies in full" in note for note in predicted["notes"])
    line = f"simulate {ON_H100} {LOAD} --users 16 --length-spread 0 --json --calibration mine.json"
    assert run(line)["tpot_s"]["mean"] == pytest.approx(
        found["runs"][1]["measured"]["tpot_s"], rel=0.1
    )


def test_a_normal_run_changes_nothing(calibrate):
    found = calibrate(appended(result(8)))
    assert (found["runs"][0]["verdict"], found["runs"][0]["causes"]) == ("normal", [])
    assert found["factors"] == pytest.approx(Adjustment()._asdict(), abs=0.01)


@pytest.mark.parametrize(
    ("load", "flags"),
    [({"request_rate": 12}, "--rate 12 --duration 60"), ({}, "--users 300 --requests-per-user 1")],
)
def test_the_formulas_for_a_rate_and_for_one_burst_agree_with_the_simulator(
    calibrate, run, load, flags
):
    sent = {"num_prompts": 300, "completed": 300, "total_input_tokens": 300_000}
    record = vllm_result(None, total_output_tokens=60_000, **sent, **load)
    expected = calibrate(appended(record))["runs"][0]["before"]
    simulated = run(f"simulate {ON_H100} {LOAD} --length-spread 0 {flags} --json")
    assert expected["tpot_s"] == pytest.approx(simulated["tpot_s"]["mean"], rel=0.15)
    assert expected["ttft_s"] == pytest.approx(simulated["ttft_s"]["mean"], rel=0.25)


@pytest.mark.parametrize(
    ("record", "flags", "verdict", "cause"),
    [
        ({"users": 4, "extra_s": 0.015}, "", "slower", "eager mode"),
        ({"users": 32, "tpot": 2, "tp": 2}, "--tp 2", "slower", "PCIe"),
        ({"users": 64, "ttft": 40, "tpot": 0.7}, "", "slower", "a queue"),
        ({"users": 900}, "", "normal", "preemption"),
        ({"users": 8, "ttft": 0.1}, "", "faster", "a warm prefix cache"),
        ({"users": 4, "tpot": 0.45}, "", "faster", "a drafter"),
        ({"users": 4, "spec_decode_acceptance_length": 2.1}, "", "normal", "a drafter"),
        ({"users": 4, "num_prompts": 80}, "", "normal", "failed requests"),
    ],
)
def test_a_gap_is_given_its_likely_cause(calibrate, record, flags, verdict, cause):
    (found,) = calibrate(appended(result(**record)), flags=flags)["runs"]
    assert found["verdict"] == verdict
    assert cause in [each["name"] for each in found["causes"]]


def test_a_low_limit_on_sequences_is_not_taken_for_a_fast_gpu(calibrate):
    sixteen = usual(16)
    waited_s = 3 * (sixteen.ttft_s + 199 * sixteen.tpot_s)  # for the other 48 users
    found = calibrate(appended(vllm_result(64, 1e3 * waited_s, 1e3 * sixteen.tpot_s)))
    assert found["factors"] == pytest.approx(Adjustment()._asdict(), abs=0.06)


def test_it_carries_in_part_to_the_same_model_and_not_to_another(calibrate):
    calibrate(appended(*(result(users, ttft=1.6, tpot=1.6) for users in (1, 16, 128))))
    own = inferlab.load_calibration("mine.json")

    def slowdown(model, **deployed):
        both = (inferlab.deploy(model, calibration=each, **deployed) for each in (own, None))
        mine, built_in = (inferlab.predict(each, 1000, 200, 16) for each in both)
        return mine.tpot_s / built_in.tpot_s, mine.notes

    ratio, notes = slowdown("llama-3.1-8b", device="h200")
    assert ratio == pytest.approx(1.6**0.5, rel=0.05)
    assert any("50% of the correction" in note for note in notes)
    for ratio, notes in (slowdown("qwen3-8b"), slowdown("llama-3.1-8b", engine="sglang")):
        assert ratio == 1
        assert any("None of it carries" in note for note in notes)


def test_a_start_up_log_sets_the_pool_and_says_what_the_server_was(calibrate, run):
    assert calibrate(files.VLLM_LOG)["deployment"]["tp"] == 2
    fitting = f"fit {ON_H100} --tp 2 --calibration mine.json --json"
    token_bytes = 32 * 8 * 128 * 2 * 2 / 2  # layers, KV heads, head size, K and V, BF16; TP 2
    assert run(fitting)["kv_tokens"] == pytest.approx(52 * 2**30 / token_bytes, abs=64)
    more = run(f"{fitting} --memory-utilization 0.9")["kv_tokens"] - run(fitting)["kv_tokens"]
    assert more == pytest.approx(0.05 * 85e9 / token_bytes, rel=0.01)
    assert "tp was 2, and not 4" in calibrate(files.VLLM_LOG, flags="--tp 4", status=2)
    assert "no room" in calibrate(files.VLLM_LOG, flags="--gpu l4", status=2)


def test_a_plan_follows_the_calibration_and_its_scenario_carries_it(calibrate, run):
    calibrate(appended(*(result(users, ttft=3, tpot=3) for users in (1, 16, 128))))
    asked = f"plan {ON_H100} {LOAD} --rate 20 --tpot 0.04 --quick --json"
    calibrated = run(f"{asked} --calibration mine.json --save-scenario s.json")["plans"][0]
    assert calibrated["gpus"] > run(asked)["plans"][0]["gpus"]
    assert any("calibration" in note for note in calibrated["notes"])
    Path("mine.json").unlink()
    assert run("plan --scenario s.json --quick --json")["plans"][0] == calibrated


def test_a_plans_three_benchmarks_lie_around_its_batch_and_its_flags_calibrate_it(calibrate, run):
    plan = run(f"plan {ON_H100} {LOAD} --users 40 --quick --json")["plans"][0]
    lines = [dict(pairwise(line.split())) for line in plan["calibration_lines"]]
    low, middle, high = (int(each["--max-concurrency"]) for each in lines)
    assert low < middle < high
    assert middle == pytest.approx(40, abs=4)
    assert len({each["--seed"] for each in lines}) == 3
    found = calibrate(appended(result(low)), flags=" ".join(plan["calibrate_args"]))
    assert (
        found["deployment"].items() >= {key: plan[key] for key in ("tp", "weights", "kv")}.items()
    )


@pytest.mark.parametrize("content", [files.sglang_result(), files.GUIDELLM, files.SGLANG_LOG])
def test_an_api_key_is_never_shown_or_stored(calibrate, content):
    assert SECRET in content
    assert SECRET not in json.dumps(calibrate(content)) + Path("mine.json").read_text()


def test_the_gpu_is_asked_for_and_only_a_calibration_is_overwritten(calibrate, run):
    Path("mine.json").write_text(earlier := appended(result(8)))
    assert "not an earlier calibration" in calibrate(earlier, status=2)
    assert Path("mine.json").read_text() == earlier
    assert "(--gpu)" in run("calibrate llama-3.1-8b 0.txt", status=2)


def test_version_1_opens_and_a_damaged_or_newer_file_is_refused(run, tmp_path):
    own = inferlab.load_calibration(SAMPLE)
    assert (own.adjustment.layers, own.evidence.runs) == (2.5, 1)
    for old, new, cause in [
        ('"version": 1', '"version": 2', "version is 2"),
        ('"layers": 2.5', '"layers": 0', "cannot be 0"),
        ('"layers"', '"lairs"', "unknown factor"),
        ('"tp": 1', '"tp": "one"', "whole number"),
    ]:
        (bad := tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new))
        assert cause in run(f"fit {ON_H100} --calibration", str(bad), status=2)
    assert "classroom" in run(
        f"fit {ON_H100} --basis classroom --calibration", str(SAMPLE), status=2
    )


def test_a_fast_run_is_doubted_and_is_not_blamed_on_what_slows_a_server(run, tmp_path):
    fast = (result(users, tpot=0.4, num_prompts=20 * users) for users in (2, 8, 32))
    (tmp_path / "runs.json").write_text(appended(*fast, result(16)))
    printed = " ".join(run(f"calibrate {ON_H100} {tmp_path}/runs.json").split())
    assert "Of 4 runs, 3 are faster than usual and 1 is normal." in printed
    assert "TPOT is typically 40% of what we expect. Check the model" in printed
    assert "Also seen: failed requests" in printed
    assert "cause: failed" not in printed
    assert printed.count("Speculative decoding or") == 1


def test_the_first_token_at_a_rate_is_near_a_published_run(calibrate):
    # AccelMark (Apache-2.0): vLLM 0.20 on an A100 took 40 ms.
    sent = {"num_prompts": 300, "completed": 300, "total_input_tokens": 300 * 240}
    record = vllm_result(None, total_output_tokens=300 * 348, request_rate=5, **sent)
    expected = calibrate(appended(record), flags="--gpu a100")["runs"][0]["before"]
    assert expected["ttft_s"] == pytest.approx(0.040, rel=0.4)
