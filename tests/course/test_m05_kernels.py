import numpy as np
import pytest

from inferlab.common.wording import percent, size
from tests.figures import guessed, readouts, run

LESSON = "m05_kernels"


def test_naive_attention_on_an_h100_takes_as_long_as_its_bytes():
    frame = guessed(LESSON, "attention_bound")["frames"][0]
    moved, work = 2 * (4 * 4096 * 128 + 4 * 4096**2), 4096**2 * (4 * 128 + 5)
    assert readouts(frame)["Traffic for one head"] == size(moved)
    assert percent(1 - (work / 989e12) / (moved / 3350e9)) in frame["headline"]
    assert "wait for memory" in frame["caption"]


def test_only_a_wide_head_on_an_older_gpu_gets_the_products_past_the_ridge():
    def caption(**settings):
        return guessed(LESSON, "attention_bound", context=131_072, **settings)["frames"][0][
            "caption"
        ]

    assert "wait for memory" in caption(gpu="a100")
    assert "wait for memory" in caption(head_dim=256)
    assert "which is enough" in caption(gpu="a100", head_dim=256)


@pytest.mark.parametrize(("tokens", "head_dim"), [(16, 4), (8, 6), (22, 2)])
def test_the_square_crosses_four_times_or_never(tokens, head_dim):
    naive, tiled = (
        run(LESSON, "attention_traffic", kernel=kernel, tokens=tokens, head_dim=head_dim)
        for kernel in ("naive", "tiled")
    )
    assert readouts(naive["frames"][-1]) == {
        "Numbers moved": f"{4 * tokens * (tokens + head_dim):,}",
        "Of those, S and P": f"{4 * tokens**2:,}",
    }
    assert readouts(tiled["frames"][-1]) == {
        "Numbers moved": f"{2 * tokens * head_dim * (1 + len(range(0, tokens, 4))):,}",
        "Of those, S and P": "0",
    }
    outputs = [result["scene"]["matrices"]["O"] for result in (naive, tiled)]
    np.testing.assert_allclose(*outputs, atol=1.1e-2)


@pytest.mark.parametrize(("query", "tile"), [(5, 3), (1, 2), (12, 4), (7, 6)])
def test_the_running_figures_are_those_of_the_scores_seen_so_far(query, tile):
    result = run(LESSON, "online_softmax", query=query, tile=tile)
    q, k, v = (np.array(result["scene"][name]) for name in "qkv")
    *steps, last = result["frames"]
    scores = k @ q[query - 1] / 2
    for count, frame in enumerate(steps, 1):
        seen = scores[: count * tile]
        weights = np.exp(seen - seen.max())
        assert frame["state"]["weights"] == pytest.approx(weights, abs=1e-4)
        assert readouts(frame)["Running sum, L"] == f"{weights.sum():.2f}"
        assert ("rises" in frame["headline"]) == (count > 1 and seen.max() > seen[:-tile].max())
    answer = last["state"]["result"]["rows"][(query - 1) % tile]
    assert answer == pytest.approx(weights @ v / weights.sum(), abs=1e-4)
    assert "naive attention's" in last["headline"]


def test_skipping_the_rescale_spoils_every_row_whose_maximum_comes_late():
    for query in range(1, 13):
        last = run(LESSON, "online_softmax", query=query, rescale=False)["frames"][-1]
        assert ("wrong" in last["headline"]) == (np.argmax(last["state"]["scores"]) >= 3)


@pytest.mark.parametrize(("tile", "context"), [(128, 4096), (96, 512), (16, 8192)])
@pytest.mark.parametrize("causal", [True, False])
def test_each_strip_adds_up_to_its_traffic(tile, context, causal):
    result = run(LESSON, "tile_traffic", tile=tile, context=context, causal=causal)
    strips, shown = result["scene"]["strips"], readouts(result["frames"][0])
    totals = [size(sum(part for _, part in strip["parts"])) for strip in strips]
    assert totals == [shown["Naive traffic"], shown["Tiled traffic"], shown["Minimum traffic"]]


def test_twice_the_prompt_nearly_quadruples_all_but_the_least_traffic():
    strips = run(LESSON, "tile_traffic", causal=False)["scene"]["strips"]
    # 2 × (128 + 8,192) ÷ (128 + 4,096), and 2 × (1 + 64) ÷ (1 + 32).
    assert [strip["growth"] for strip in strips] == ["3.9×", "3.9×", "2×"]


def test_a_tile_can_be_too_small_to_pay_or_too_large_to_fit():
    def frame(tile):
        return run(LESSON, "tile_traffic", tile=tile, causal=False)["frames"][0]

    assert readouts(frame(128))["Tiled traffic"] == size(2 * 2 * 4096 * 128 * (1 + 32))
    assert frame(128)["headline"].startswith("The naive kernels move 2× as much")
    assert "about as much" in frame(64)["headline"]
    assert frame(16)["headline"].startswith("Tiles of 16 move 3.9× as much")
    largest = max(b for b in range(512) if 2 * (4 * b * 128 + b * b + 2 * b) <= 228 * 1024)
    assert f"runs out at {largest}" in frame(largest)["caption"]
    assert "do not fit" in frame(largest + 1)["headline"]
