"""Module 16's claims, against arithmetic done here."""

import pytest

from inferlab.catalog import MODELS
from inferlab.course.formulas.adapters import adapter_bytes, fill_slots
from inferlab.course.lessons.m16_fleets import _service, shed_load
from inferlab.course.lessons.m16_fleets.wide_experts import group
from tests.figures import guessed, readouts, run

LESSON = "m16_fleets"
# DeepSeek-V3 in FP8: 58 layers of 256 experts, each with three matrices.
EXPERT_BYTES = 58 * 256 * 3 * 7168 * 2048
# A full batch of Llama 3.1 70B in FP8, at 70% of an H200's peaks.
STEP_S = (70.6e9 + 32 * 1500 * 163_840) / (0.7 * 4.8e12)
CAPACITY_PER_S = 32 / (1000 * STEP_S + 32 * 1000 * 2 * 70.6e9 / (0.7 * 1979e12))


def test_a_wider_group_saves_the_reading_of_the_experts_that_it_gives_away():
    narrow, wide = group(8).step(64), group(32).step(64)
    saved_s = EXPERT_BYTES * (1 / 8 - 1 / 32) / (0.7 * 8e12)
    assert narrow.matrices_s - wide.matrices_s == pytest.approx(saved_s, rel=0.01)
    assert wide.attention_s == pytest.approx(narrow.attention_s)
    assert wide.communication_s > narrow.communication_s


@pytest.mark.parametrize(("domain", "link", "is_faster"), [(72, 900e9, True), (8, 50e9, False)])
def test_the_link_decides_whether_wider_is_faster(domain, link, is_faster):
    sent_bytes = 64 * 58 * 2 * 8 * 7168 * 2 * 31 / 32
    step = group(32, domain).step(64)
    assert step.communication_s == pytest.approx(sent_bytes / (0.7 * link))
    assert (step.seconds < group(8, domain).step(64).seconds) == is_faster


def test_once_the_weights_are_compute_bound_a_wider_group_saves_nothing():
    assert "compute-bound" in guessed(LESSON, "wide_experts", users=512)["frames"][0]["caption"]
    assert "compute-bound" not in guessed(LESSON, "wide_experts")["frames"][0]["caption"]
    assert group(64).step(512).matrices_s == pytest.approx(group(32).step(512).matrices_s)


def test_memory_that_the_experts_free_holds_more_requests():
    assert (
        "do not fit" in guessed(LESSON, "wide_experts", gpus=8, users=768)["frames"][0]["headline"]
    )
    more = EXPERT_BYTES * (1 / 8 - 1 / 32) / (61 * 576 * 4096)
    assert group(32).most_users_per_gpu - group(8).most_users_per_gpu == pytest.approx(more, abs=2)


def test_a_replicas_capacity_is_a_full_batch_over_its_time():
    assert _service.capacity_per_s() == pytest.approx(CAPACITY_PER_S, rel=0.03)


def test_the_queue_grows_until_the_cold_start_ends_and_stays_where_it_is():
    first, second, *others = run(LESSON, "scaling_lag")["scene"]["lanes"]
    assert second["readyS"] - second["startedS"] == 120
    expected = (2.5 - CAPACITY_PER_S) * (second["readyS"] - 60)
    assert max(first["waiting"]) == pytest.approx(expected, rel=0.2)
    later = 300 // 5
    assert first["waiting"][later] > 32 > second["running"][later]
    assert 2 + len(others) > 2.5 / CAPACITY_PER_S + 1  # more than the demand needs


@pytest.mark.parametrize(("fix", "most_late"), [({"cold_start": 5}, 60), ({"fewest": 3}, 0)])
def test_a_quick_start_or_spare_replicas_keep_requests_in_time(fix, most_late):
    last = run(LESSON, "scaling_lag", **fix)["frames"][-1]
    assert int(readouts(last)["Late requests"]) <= most_late


def test_a_limit_keeps_goodput_at_capacity_only_between_the_batch_and_littles_bound():
    served = {n: len(shed_load.serve(2.0, n).ends_s["served"]) for n in (None, 16, 40, 96)}
    # The last requests to be accepted finish about one reply's time after the last arrival.
    assert served[40] == pytest.approx(CAPACITY_PER_S * (240 + 1000 * STEP_S), rel=0.05)
    assert served[16] < 0.6 * served[40]
    assert max(served[None], served[96]) < served[40] / 3
    assert shed_load.serve(2.0, None).wasted_share > 0.5
    assert shed_load.serve(2.0, 40).wasted_share == 0


def test_an_adapter_has_two_thin_matrices_for_each_of_seven():
    attention = 2 * (4096 + 4096) + 2 * (4096 + 1024)
    assert adapter_bytes(MODELS["llama-3.1-8b"], 16) == 32 * 16 * (attention + 3 * 18_432) * 2


def test_slots_go_to_the_first_adapters_asked_for():
    assert fill_slots([7, 7, 2, 5, 2, 9], 2) == [7, 2]


def test_more_slots_fill_the_batch_and_hardly_slow_the_step():
    shown = readouts(run(LESSON, "multi_lora", max_loras=8)["frames"][0])
    step_s = (16.06e9 + 20 * 1000 * 131_072 + 8 * 83.9e6) / (0.7 * 3.35e12)
    assert (shown["Batch size"], shown["TPOT"]) == ("20", f"{1000 * step_s:.2f} ms")
