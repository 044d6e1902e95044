"""Module 02's claims, against arithmetic done here."""

import pytest

from inferlab.course import registry
from tests.figures import guessed, readouts, run

WEIGHTS = 70_553_706_496


def test_prefill_is_one_pass_and_each_later_token_takes_one_more():
    frames = run("m02_kv_cache", "prefill_decode", prompt="a b c", reply="x y z", earlier=0)[
        "frames"
    ]
    assert [frame["state"]["active"] for frame in frames] == [[0, 1, 2], [3], [4], []]
    assert [frame["state"]["cached"] for frame in frames] == [3, 4, 5, 5]
    assert readouts(frames[2])["Weights read so far"] == "212 GB"
    assert readouts(frames[2])["KV cache held"] == "819 kB"


def test_the_meters_swap_between_prefill_and_decode():
    prefill, decode = guessed("m02_kv_cache", "prefill_decode")["frames"][:2]
    compute, memory = (meter["share"] for meter in prefill["state"]["meters"])
    assert compute == pytest.approx(1)
    assert memory == pytest.approx((WEIGHTS / 3.35e12) / (2 * WEIGHTS * 1006 / 1979e12), rel=0.03)
    compute, memory = (meter["share"] for meter in decode["state"]["meters"])
    assert compute == pytest.approx(2 * 3.35e12 / 1979e12, rel=0.05)
    assert memory == pytest.approx(1)


def test_a_short_prompt_is_not_called_compute_bound():
    caption = run("m02_kv_cache", "prefill_decode", earlier=0)["frames"][0]["caption"]
    assert "cannot keep the arithmetic units busy" in caption


def test_caches_grow_by_each_models_own_rule():
    frames = run("m02_kv_cache", "kv_growth", users=2, context=32_768)["frames"]
    elements = [
        4096 * 2 * 32 * 32 * 128,  # Llama 2 stops at its limit
        32_768 * 2 * 32 * 8 * 128,
        32_768 * 2 * 80 * 8 * 128,
        (10 * 32_768 + 52 * 1024) * 2 * 16 * 128,
        32_768 * 61 * (512 + 64),
    ]
    grown = [cache["gb"] for cache in frames[-1]["state"]["caches"]]
    assert grown == pytest.approx([2 * 2 * each / 1e9 for each in elements])
    assert [cache["gb"] for cache in frames[0]["state"]["caches"]] == [0] * 5


@pytest.mark.parametrize("temperature", [0.0, 2.5])
def test_the_cache_saves_a_staircase_of_work_and_changes_nothing(temperature):
    result = run("m02_kv_cache", "cache_or_not", order="six hot pies", temperature=temperature)
    redone, kept = result["scene"]["ways"]
    assert [(each["token"], each["keys"]) for each in redone] == [
        (each["token"], each["keys"]) for each in kept
    ]
    prompt = 3 + 2  # with its two markers
    totals = [sum(range(prompt, prompt + len(kept))), prompt + len(kept) - 1]
    assert result["frames"][-1]["state"]["totals"] == totals
    assert all("agree to 9 decimal places" in frame["caption"] for frame in result["frames"])


def test_the_guess_is_the_ratio_of_arithmetic_time_to_reading_time():
    truth, _ = registry.question("m02_kv_cache", "prefill_in_steps").outcome()
    assert truth == pytest.approx((2 * 1000 / 1979e12) / (1 / 3.35e12), rel=0.03)


def test_the_prose_has_the_true_limit_on_one_user_and_on_a_busy_pass():
    facts = registry.facts("m02_kv_cache")
    assert facts["peak_speed"] == f"{3.35e12 / (WEIGHTS + 1000 * 163_840):.0f}"
    enough = int(facts["busy_tokens"])
    for tokens, is_busy in ((enough - 20, False), (enough + 20, True)):
        frame = run("m02_kv_cache", "prefill_decode", prompt="a", earlier=tokens)["frames"][0]
        assert ("arithmetic is the limit" in frame["caption"]) == is_busy
