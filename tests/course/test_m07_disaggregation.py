"""Module 07's claims, against arithmetic done here."""

from itertools import pairwise
from math import ceil

import pytest

from tests.figures import guessed, readouts, run

LESSON = "m07_disaggregation"
WEIGHTS, KV, BYTES_PER_S = 70_553_706_496, 163_840, 0.7 * 4.8e12


def prefill_s(tokens):
    matrices_s = 2 * WEIGHTS * tokens / (0.7 * 1979e12)
    return matrices_s + 80 * 4 * 8192 * tokens**2 / 2 / (0.7 * 989e12)


def longest_gap_s(lane):
    return max(later - earlier for earlier, later in pairwise(lane["tokens"]))


def test_prefill_grows_with_the_batch_and_decode_only_by_its_caches():
    prefill, decode = run(LESSON, "batching_each_phase")["scene"]["phases"]
    for reading, writing in zip(prefill["rows"], decode["rows"], strict=True):
        batch = reading["asked"]
        assert reading["seconds"] == pytest.approx(batch * prefill_s(1000), rel=0.02)
        assert writing["seconds"] == pytest.approx((WEIGHTS + batch * 1001 * KV) / BYTES_PER_S)


def test_short_prompts_and_a_full_memory_change_the_story():
    short = run(LESSON, "batching_each_phase", prompt=10)["frames"]
    assert "prefill is memory-bound" in short[0]["headline"]
    assert "even prefill gains" in short[1]["caption"]
    full = run(LESSON, "batching_each_phase", gpu="h100", prompt=4000)["frames"][-1]
    assert f"holds only {int((80e9 - WEIGHTS) // (4016 * KV))} of the 32" in full["caption"]


@pytest.mark.parametrize("budget", [256, 1024])
def test_chunks_divide_the_stall_and_separate_pools_remove_it(budget):
    whole, chunked, apart = guessed(LESSON, "long_prompt_stall", budget=budget)["scene"]["lanes"]
    assert longest_gap_s(whole) == pytest.approx(prefill_s(8000), rel=0.02)
    assert len(chunked["chunks"]) == ceil(8000 / (budget - 3))
    # The last chunks attend to the most, so none costs more than the prompt's last `budget` tokens.
    assert longest_gap_s(chunked) < 1.02 * (prefill_s(8000) - prefill_s(8000 - budget))
    assert longest_gap_s(apart) == pytest.approx(WEIGHTS / BYTES_PER_S, rel=0.03)
    assert apart["stalls"] == []


def test_tiny_chunks_cost_the_newcomer_a_read_of_the_weights_each():
    result = guessed(LESSON, "long_prompt_stall", budget=64)
    assert result["scene"]["lanes"][1]["firstS"] > ceil(8000 / 61) * WEIGHTS / BYTES_PER_S
    assert "reads the weights again" in result["frames"][-1]["caption"]


@pytest.mark.parametrize(
    ("link", "gigabits", "words"), [("ethernet-10", 10, "falls"), ("ethernet-100", 100, "keeps up")]
)
def test_caches_queue_only_for_a_link_slower_than_the_prefill(link, gigabits, words):
    result = run(LESSON, "kv_handoff", link=link)
    wire_s = 8000 * 2 * KV * 8 / (gigabits * 1e9)
    for place, request in enumerate(result["scene"]["requests"]):
        (_, read_s), (sent_s, landed_s), (first_s, _) = request["spans"]
        assert landed_s - sent_s == pytest.approx(wire_s)
        assert sent_s - read_s == pytest.approx(place * max(0, wire_s - prefill_s(8000)), abs=0.05)
        assert 0 <= round(first_s - landed_s, 6) < 0.025
    assert words in result["frames"][0]["caption"]


def test_the_best_split_is_where_the_two_capacities_cross():
    on_time, limits = {}, {}
    for gpus in (3, 6, 7):
        result = guessed(LESSON, "pool_ratio", prefill_gpus=gpus, rate=12)
        visits = result["scene"]["split"]
        assert all(visit["gpus"][0] < gpus <= visit["gpus"][1] < 8 for visit in visits)
        on_time[gpus] = sum(v["ttftS"] <= 2 and v["tpotMs"] <= 30 for v in visits) / len(visits)
        shown = readouts(result["frames"][0])[f"Split {gpus}:{8 - gpus}: on time"]
        assert float(shown.rstrip("%")) == pytest.approx(100 * on_time[gpus], abs=1.5)
        limits[gpus] = min(pool["gpus"] * pool["eachPerS"] for pool in result["scene"]["pools"])
    assert limits[3] == pytest.approx(3 / prefill_s(4000), rel=0.02)
    assert limits[6] > 12 > max(limits[3], limits[7])
    assert on_time[6] > 0.95 > 0.7 > max(on_time[3], on_time[7])


def test_the_split_beats_sharing_only_until_its_chunks_are_tuned():
    def headline(**settings):
        return guessed(LESSON, "pool_ratio", **settings)["frames"][0]["headline"]

    assert headline(prefill_gpus=6).startswith("Disaggregation is better")
    assert headline(prefill_gpus=6, budget=256).startswith("In both fleets")


def test_the_guess_leads_to_a_split_that_the_learner_must_improve():
    assert 4 / prefill_s(4000) < 10
    assert "prefill pool is too small" in guessed(LESSON, "pool_ratio")["frames"][0]["caption"]


def test_short_prompts_stop_gaining_once_together_they_use_the_arithmetic():
    result = run(LESSON, "batching_each_phase", prompt=100)
    *_, half, whole = result["scene"]["phases"][0]["rows"]
    assert whole["seconds"] == pytest.approx(2 * half["seconds"], rel=0.01)
    assert "gain no more" in result["frames"][-1]["caption"]


def test_the_learner_is_told_when_no_split_can_keep_up():
    assert 7 / prefill_s(8000) < 10  # Even the largest prefill pool falls behind.
    assert (
        "no split"
        in guessed(LESSON, "pool_ratio", prompt=8000, prefill_gpus=2)["frames"][0]["caption"]
    )
    assert "no split" not in guessed(LESSON, "pool_ratio", prefill_gpus=2)["frames"][0]["caption"]


def test_sharing_a_pass_saves_decode_all_but_one_read_of_the_weights_and_prefill_nothing():
    prefill, decode = run(LESSON, "batching_each_phase")["scene"]["phases"]
    assert {row["saved"] for row in prefill["rows"]} == {"nothing saved"}
    saved = 7 * WEIGHTS / (8 * (WEIGHTS + 1001 * KV))
    assert decode["rows"][3]["saved"] == f"{saved:.0%} saved"


def test_prompts_are_read_in_the_middle_of_replies_only_on_shared_gpus():
    scene = guessed(LESSON, "pool_ratio", prefill_gpus=6)["scene"]

    def interrupted(visits):
        reads = [(each["gpus"][0], start) for each in visits for start, _ in each["reads"]]
        return sum(
            any(
                gpu == each["gpus"][1] and each["times"][2] < at < each["times"][3]
                for gpu, at in reads
            )
            for each in visits
        )

    assert interrupted(scene["split"]) == 0
    assert interrupted(scene["shared"]) > len(scene["shared"]) / 2
    lengths = [sum(end - start for start, end in each["reads"]) for each in scene["split"]]
    assert sum(lengths) / len(lengths) == pytest.approx(prefill_s(4000), rel=0.4)
