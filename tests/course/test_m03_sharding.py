from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from inferlab.common.wording import percent
from inferlab.course import registry
from inferlab.course.formulas.expert_placement import by_load, dispatch, route
from inferlab.course.formulas.pipeline import idle_share, schedule
from inferlab.perf.cost.parallel import pipeline_bubble
from tests.figures import guessed, readouts, run

LESSON = "m03_sharding"


@pytest.mark.parametrize(("stages", "batches", "laps"), list(product((2, 4, 7), (1, 4, 9), (1, 3))))
def test_an_even_pipeline_loses_one_bubble_unless_decode_starves_it(stages, batches, laps):
    result = run(LESSON, "pipeline_bubble", stages=stages, micro_batches=batches, laps=laps)
    is_starved = laps > 1 and batches < stages
    slots = laps * stages + batches - 1 if is_starved else laps * batches + stages - 1
    last = result["frames"][-1]
    assert result["scene"]["end"] == slots
    assert percent(1 - laps * batches / slots) in last["headline"]
    assert ("every token brings a new bubble" in last["caption"]) == is_starved
    assert any(f["headline"].startswith("Too little work") for f in result["frames"]) == is_starved
    assert all(doing == "done" for doing, _ in last["state"]["places"])


def test_the_guess_is_what_the_figure_gives():
    truth, _ = registry.question(LESSON, "pipeline_speed_up").outcome()
    assert truth == pytest.approx(4 * 6 / guessed(LESSON, "pipeline_bubble")["scene"]["end"])


def test_the_schedule_has_the_closed_forms_bubble():
    assert idle_share(schedule([1] * 4, 16)) == pytest.approx(pipeline_bubble(4, 16))


def test_a_slow_stage_sets_the_pace_and_nothing_is_in_two_places():
    assert schedule([1, 1, 1.5], 6)[-1].end == 2 + 6 * 1.5
    turns = schedule([1, 2, 1.5], 4, laps=3)
    for field, value in product(("stage", "micro_batch"), range(3)):
        own = [turn for turn in turns if getattr(turn, field) == value]
        assert all(earlier.end <= later.start for earlier, later in pairwise(own))


@pytest.mark.parametrize(("gpus", "tokens"), [(2, 1), (3, 3), (4, 2)])
def test_the_ring_restores_the_product_a_chunk_at_a_time(gpus, tokens):
    result = run(LESSON, "ring_all_reduce", gpus=gpus, tokens=tokens)
    expected, frames = np.array(result["scene"]["x"]) @ result["scene"]["w"], result["frames"]

    def held(frame):
        return [np.hstack([c["values"] for c in chunks]) for chunks in frame["state"]["held"]]

    assert (sum(held(frames[1])) == expected).all()
    assert not any((each == expected).all() for each in held(frames[-2]))
    assert all((each == expected).all() for each in held(frames[-1]))
    finished = [int(readouts(frame)["Finished chunks on each GPU"]) for frame in frames]
    assert finished == [0] * gpus + list(range(1, gpus + 1))
    sent = int(readouts(frames[-1])["Numbers sent by each GPU"])
    assert sent == 2 * (gpus - 1) * expected.size / gpus


def test_the_full_size_clock_matches_paper():
    multiply, *hops = run(LESSON, "ring_all_reduce")["scene"]["clock"]["seconds"]
    assert multiply == pytest.approx(2 * 2048 * 3 * 8192 * 28672 / 4 / (0.7 * 989e12))
    assert hops == pytest.approx([2048 * 8192 * 2 / 4 / (0.7 * 450e9)] * 6)


def test_skew_makes_gpus_wait_and_placement_wins_it_back():
    def busiest(**settings):
        result = run(LESSON, "expert_all_to_all", **settings)
        loads = Counter(job["gpu"] for job in result["scene"]["jobs"])
        most = max(loads.values())
        assert loads.total() == 128
        assert readouts(result["frames"][0])["GPU time spent waiting"] == percent(1 - 32 / most)
        return most

    assert busiest(skew=0) < busiest()
    assert busiest() > busiest(placement="load") > busiest(placement="copies")


@pytest.mark.parametrize("spare", [0, 1])
def test_every_job_lands_on_the_expert_that_was_chosen(spare):
    routes = route(200, 16, 4, 1.5, seed=2)
    placement = by_load(routes, 16, 4, spare)
    assert [len(held) for held in placement] == [4 + spare] * 4
    assert all(len(set(chosen)) == 4 for chosen in routes)
    reached = [[placement[g][slot] for g, slot in each] for each in dispatch(routes, placement)]
    assert reached == routes


def test_latent_attention_is_copied_by_tensor_parallel_and_not_by_dp_attention():
    result = run(LESSON, "sharding_strategies")
    data, pipeline, tensor, _, own = result["scene"]["layouts"]
    one_cache = 61 * (512 + 64) * 2 * 8192
    assert data["capacity"] == "weights do not fit"
    assert tensor["cache"] == pytest.approx(128 * one_cache)
    assert own["cache"] == pipeline["cache"] == pytest.approx(128 * one_cache / 8)
    fits = int((141e9 - data["weights"] / 8) // one_cache)
    assert f"8 copies of each cache and holds {fits} requests" in result["frames"][0]["caption"]
    # All but the routed experts, which are stored at a little over a byte each.
    assert own["repeatedWeights"] == pytest.approx(
        data["weights"] - 58 * 256 * 3 * 7168 * 2048, 0.02
    )
    assert [bool(each["step"]) for each in (pipeline, tensor, own)] == [True, False, True]


def test_a_dense_model_with_a_kv_head_for_each_gpu_copies_no_cache():
    result = run(LESSON, "sharding_strategies", model="llama-3.1-70b")
    assert [each["cacheCopies"] for each in result["scene"]["layouts"]] == [1, 1, 1]
    assert "no cache is copied" in result["frames"][0]["caption"]


def test_a_slow_stage_does_not_take_the_blame_for_a_starved_pipeline():
    last = run(LESSON, "pipeline_bubble", micro_batches=1, laps=3, slow=50)["frames"][-1]
    assert "75%" in last["headline"]  # One GPU of four works, however slow it is.
    assert "every token brings a new bubble" in last["caption"]


def test_a_gpu_without_jobs_is_not_said_to_finish_any():
    result = run(LESSON, "expert_all_to_all", skew=2, active=1)
    assert min(result["scene"]["loads"]) == 0
    assert "was sent no tokens" in result["frames"][3]["caption"]
