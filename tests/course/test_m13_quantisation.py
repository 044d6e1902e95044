"""Module 13's claims, each against the formats' definitions or a plainer calculation."""

from math import exp, floor, log, log2

import numpy as np
import pytest

from inferlab.course import registry
from inferlab.course.lessons.m13_quantisation._measured import recorded
from inferlab.nn import quality, shipped, tokenizer
from inferlab.nn.checkpoint import load_checkpoint
from inferlab.nn.kernels import number_formats as formats
from inferlab.nn.kernels import outliers, quantise
from inferlab.nn.tuning.reward import surprises
from tests.figures import readouts, run
from tests.nn.checkpoints import real_folder
from tooling.measure_quantisation import CHANNELS, LAYER, OUTPUTS, TEXT

M13 = "m13_quantisation"
FP4 = [0, 0.5, 1, 1.5, 2, 3, 4, 6]
# From the bits: four of exponent with a bias of 7, and three of mantissa. The last code is NaN.
FP8 = [(m / 8 + (e > 0)) * 2.0 ** (max(e, 1) - 7) for e in range(16) for m in range(8)][:-1]
MATRIX = np.array(recorded("corner")["matrix"])


def nearest(value, levels, scale=1):
    return np.sign(value) * scale * min(levels, key=lambda level: abs(level * scale - abs(value)))


@pytest.mark.parametrize(
    ("element", "levels"),
    [(formats.E2M1, FP4), (formats.E4M3, FP8), (formats.integer(4), [*range(8)])],
)
def test_a_value_goes_to_the_nearest_level_that_the_bits_can_hold(element, levels):
    assert element.levels() == levels
    random = np.random.default_rng(0)
    values = random.normal(size=200) * 10 ** random.uniform(-3, 3, 200)
    assert element.nearest(values).tolist() == [nearest(each, levels) for each in values]


@pytest.mark.parametrize(("outlier", "row"), [(1, 1), (8, 1), (16, 7)])
def test_the_number_line_follows_each_formats_rule_for_its_scale(outlier, row):
    matrix = MATRIX.copy()
    weights = matrix[:, row - 1]
    weights[abs(weights).argmax()] *= outlier
    peak, overall = abs(weights).max(), abs(matrix).max() / 6 / 448
    halves = [nearest(abs(half).max() / 6, FP8, overall) for half in np.split(weights, 2)]
    expected = [
        [nearest(each, FP8, abs(matrix).max() / 448) for each in weights],
        [nearest(each, range(8), peak / 7) for each in weights],
        [nearest(each, FP4, 2 ** (floor(log2(peak)) - 2)) for each in weights],
        [nearest(each, FP4, halves[at // 16]) for at, each in enumerate(weights)],
    ]
    [frame] = run(M13, "number_line", outlier=outlier, row=row)["frames"]
    for lane, stored in zip(frame["state"]["lanes"], expected, strict=True):
        drawn = [weight[2] for group in lane["groups"] for weight in group["weights"]]
        assert drawn == pytest.approx(stored, abs=1e-4)
        assert lane["zeros"] == stored.count(0)
    assert list(readouts(frame).values()) == ["8 bits", "4.5 bits", "4.25 bits", "4.5 bits"]


def test_int4_is_the_same_as_module_09s():
    assert formats.INT4.rounded(MATRIX) == pytest.approx(quantise.rounded(MATRIX, 4, 32))


def step_rows(**settings):
    [frame] = run(M13, "weights_or_both", **settings)["frames"]
    return {row["label"]: row for row in frame["state"]["rows"]}


def test_fewer_bytes_win_a_small_batch_and_faster_arithmetic_a_large_one():
    alone, crowd = step_rows(batch=1), step_rows(batch=512)
    assert alone["BF16"]["pass"]["seconds"] == pytest.approx(16.06e9 / (0.7 * 3.35e12), rel=0.01)
    assert (alone["INT4"]["gain"], alone["FP8"]["gain"]) == pytest.approx((4, 2), rel=0.02)
    assert crowd["INT4"]["gain"] == pytest.approx(1)
    matrices = {name: row["pass"]["kernels"][0]["seconds"] for name, row in crowd.items()}
    assert matrices["FP8"] == pytest.approx(matrices["BF16"] / 2, rel=0.01)
    assert step_rows(batch=512, gpu="a100")["FP8"]["gain"] == pytest.approx(1)
    assert step_rows(gpu="b200")["FP4"]["name"] == "FP4 (W4A4)"


def test_the_curves_end_at_the_chosen_batch():
    for row in step_rows(batch=100).values():
        assert [n for n, _ in row["curve"]] == [1, 2, 4, 8, 16, 32, 64, 100]


@pytest.mark.parametrize(("kv", "size"), [("bf16", 2), ("fp8", 1)])
def test_only_the_kv_format_changes_the_time_to_read_the_cache(kv, size):
    read_s = 8 * 32_768 * 2 * 32 * 8 * 128 * size / (0.7 * 3.35e12)
    for row in step_rows(batch=8, context=32_768, kv=kv).values():
        assert row["pass"]["kernels"][1]["readS"] == pytest.approx(read_s, rel=0.01)


@pytest.mark.parametrize("bits", [3, 4])
@pytest.mark.parametrize("method", ["awq", "gptq", "smoothquant"])
def test_each_method_lowers_the_error_on_text_that_it_has_not_seen(method, bits):
    result = run(M13, "outlier_channels", method=method, bits=bits)
    loud, last = result["scene"]["loud"], result["frames"][-1]["state"]
    assert last["errors"][-1] < 0.8 * last["plain"][-1]
    if method != "smoothquant":
        test = np.array(recorded("corner")["test"])
        wrong = test @ (quantise.rounded(MATRIX, bits, 32) - MATRIX)
        plain = np.linalg.norm(wrong) / np.linalg.norm(test @ MATRIX)
        assert last["plain"][-1] == pytest.approx(plain, abs=1e-5)
        steps = [np.diff([0, *last[key]]) for key in ("plain", "errors")]
        assert steps[0].argmax() == loud
        assert steps[1][loud] < steps[0][loud]


def test_gptq_leaves_the_later_weights_at_their_least_squares_best():
    inputs = np.array(recorded("corner")["sample"])
    corrected = outliers.gptq(inputs, MATRIX, formats.INT4)
    damped = np.vstack([inputs, np.sqrt(0.01 * (inputs**2).sum(axis=0).mean()) * np.eye(32)])
    part = corrected.after(10)
    target = damped @ MATRIX - damped[:, :10] @ part[:10]
    assert part[10:] == pytest.approx(np.linalg.lstsq(damped[:, 10:], target)[0])
    codes = corrected.after(32) / formats.INT4.scales(MATRIX)
    assert codes == pytest.approx(codes.round(), abs=1e-6)
    assert np.linalg.norm(corrected.after(32) - MATRIX) > np.linalg.norm(
        formats.INT4.rounded(MATRIX) - MATRIX
    )


def test_smoothquant_leaves_each_channel_equally_large_on_both_sides():
    inputs = np.array(recorded("corner")["sample"])
    factors = outliers.smoothquant_factors(inputs, MATRIX)
    assert abs(inputs / factors).max(axis=0) == pytest.approx(abs(MATRIX).max(axis=1) * factors)


def test_perplexity_is_e_to_the_mean_surprise():
    model, tokens = shipped.load(), tokenizer.prompt("two soups and a pie")
    assert quality.predict(model, tokens).perplexity == pytest.approx(
        exp(surprises(model, tokens).mean())
    )


def test_the_recorded_results_say_what_the_page_says():
    results = recorded("quality")
    lost = {
        name: log(each["perplexity"] / results["original"]["perplexity"])
        for name, each in results.items()
        if isinstance(each, dict)
    }
    assert abs(lost["fp8"]) < 0.02
    assert results["fp8"]["changed"]
    assert lost["int3"] > 4 * lost["int4"] > 0.4
    assert lost["kv_int4"] > 5 * lost["kv_fp8"]
    assert "Paris" in results["int4"]["reply"]
    for name in ("int4_awq", "int4_gptq", "int3_awq", "int3_gptq"):
        assert lost[name] < lost[name[:4]]


def test_the_real_model_gives_the_recorded_weights_and_probabilities_again():
    chat = load_checkpoint(real_folder())
    assert chat.model.weights[f"{LAYER}.query"][CHANNELS, :OUTPUTS] == pytest.approx(
        MATRIX, rel=0.01
    )
    figure = registry.figure(M13, "quality_cost").on_real_model(chat)
    [frame] = figure.run({"order": TEXT.partition(",")[0]})["frames"]
    for key, scheme in (("before", "original"), ("after", "int4")):
        live = frame["state"][key]
        assert live == pytest.approx(
            recorded("quality")[scheme]["probabilities"][: len(live)], abs=0.002
        )
