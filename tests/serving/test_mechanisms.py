"""Each mechanism on a case small enough to work out by hand.

Prefill takes 1 ms a token, and a decode step 10 ms. A token's KV is 1,000 bytes.
"""

from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from inferlab.catalog import Link
from inferlab.common.errors import InputError
from inferlab.serving import (
    ADMISSION_ORDERS,
    EngineConfig,
    RoundCost,
    Server,
    Slo,
    Speculation,
    Tier,
    simulate,
)
from inferlab.workload import Request, generate

SERVER = Server(RoundCost(1000, 0.01, 0), kv_tokens=10_000, kv_bytes_per_token_per_gpu=1000)


def run(requests, kv_tokens=10_000, **switches):
    config = EngineConfig(**{"block_size": 10, **switches})
    return simulate(requests, replace(SERVER, kv_tokens=kv_tokens), config)


def story_ms(results, index):
    return [
        (span.phase, round(1000 * (span.end_s - span.start_s), 3))
        for span in results.timeline(index)
    ]


@pytest.mark.parametrize(
    ("arrival_s", "waited_ms"),
    # The first request's decode steps end at 110, 120, and so on up to 200 ms.
    [(0.05, 60), (0.125, 15), (0.13, 10), (0.185, 15), (0.195, 5), (0.3, 0)],
)
def test_with_async_scheduling_a_request_misses_the_step_that_is_already_scheduled(
    arrival_s, waited_ms
):
    requests = [Request(0, 100, 11), Request(arrival_s, 20, 1)]
    results = simulate(requests, replace(SERVER, async_scheduling=True), EngineConfig())
    *waits, (phase, _) = story_ms(results, 1)
    assert (sum(ms for _, ms in waits), phase) == (waited_ms, "prefill")


def test_a_static_batch_keeps_a_latecomer_out_and_a_continuous_one_lets_it_in():
    requests = [Request(0, 100, 11), Request(0.125, 20, 2)]
    assert story_ms(run(requests, continuous=False), 1) == [
        ("wait_batch", 75),
        ("prefill", 20),
        ("decode", 10),
    ]
    results = run(requests)
    assert story_ms(results, 1) == [("wait_step", 5), ("prefill", 30), ("decode", 10)]
    assert story_ms(results, 0) == [
        ("prefill", 100),
        ("decode", 30),
        ("wait_prefill", 20),
        ("decode", 70),
    ]


def test_an_arrival_exactly_at_the_end_of_a_step_joins_the_next():
    assert story_ms(run([Request(0, 100, 50), Request(0.3, 20, 1)]), 1) == [("prefill", 30)]


def test_a_full_house_makes_a_request_wait_for_a_seat():
    results = run([Request(0, 10, 5)] * 2, max_num_seqs=1)
    assert story_ms(results, 1) == [("wait_seat", 50), ("prefill", 10), ("decode", 40)]


def test_chunking_bounds_the_stall_that_a_long_prompt_causes():
    requests = [Request(0, 10, 100), Request(0.05, 1000, 1)]
    whole = run(requests, chunked_prefill=False, max_num_batched_tokens=101)
    chunked = run(requests, max_num_batched_tokens=101)
    assert (whole.inter_token_s.max, chunked.inter_token_s.max) == approx((1.01, 0.11))
    assert (whole.sequences[1].ttft_s, chunked.sequences[1].ttft_s) == approx((1.01, 1.1))
    # Ten of the 99 gaps have a chunk in them.
    assert (chunked.inter_token_s.p50, chunked.inter_token_s.p90) == approx((0.01, 0.11))


def test_paging_seats_those_whom_a_reservation_would_keep_out():
    requests = [Request(0, 20, 5)] * 3
    assert run(requests, 120).ttft_s.max == approx(0.06)
    reserved = run(requests, 120, paged=False, reserved_output_tokens=100)
    assert story_ms(reserved, 2)[0] == ("wait_memory", 120)


def test_a_preempted_request_recomputes_or_swaps():
    # Both fill their 3 blocks with their 11th token, at 140 ms. The first then needs 90 ms more.
    requests = [Request(0, 20, 20)] * 2
    start = [("prefill", 40), ("decode", 100)]
    recomputed = run(requests, 60, prefix_cache=False)
    assert story_ms(recomputed, 1) == [*start, ("preempted", 90), ("recompute", 31), ("decode", 80)]
    swapped = run(requests, 60, prefix_cache=False, preemption="swap", swap_link=Link("", 1e7))
    assert story_ms(swapped, 1) == [*start, ("preempted", 93), ("transfer", 3), ("decode", 90)]
    assert story_ms(swapped, 0) == [*start, ("wait_memory", 3), ("decode", 90)]
    # With the cache on, only the block that the first took is lost.
    assert ("recompute", 11) in story_ms(run(requests, 60), 1)
    assert [window.preemptions for window in recomputed.over_time(2)] == [1, 0]


def test_a_shared_prefix_saves_time_and_memory():
    requests = [Request(0, 110, 2, text=(("system", 100),))] * 4
    cached, plain = run(requests, 1000), run(requests, 1000, prefix_cache=False)
    assert (cached.ttft_s.max, plain.ttft_s.max) == approx((0.14, 0.44))
    assert (cached.peak_kv_share, plain.peak_kv_share) == approx((0.18, 0.48))
    assert (cached.prefix_hit_rate, plain.prefix_hit_rate) == approx((300 / 440, 0))


def test_a_wholly_cached_prompt_still_computes_its_last_block():
    results = run([Request(at_s, 100, 1, text=(("same", 100),)) for at_s in (0, 1)])
    assert story_ms(results, 1) == [("prefill", 10)]


def test_the_next_turn_reuses_the_answer_and_waits_for_it():
    first = Request(0, 50, 31, text=(("question", 50), ("answer", 31)))
    results = run([first, Request(0, 100, 1, text=first.text, follows=0, pause_s=2)])
    assert results.sequences[1].request.arrival_s == approx(2.35)
    assert results.sequences[1].prefix_hit_tokens == 80


@pytest.mark.parametrize(
    ("bytes_per_s", "policy", "expected"),
    [
        (1e7, "auto", [("transfer", 10), ("prefill", 10)]),
        (1e7, "recompute", [("prefill", 110)]),
        (5e5, "auto", [("prefill", 110)]),
        (5e5, "load", [("transfer", 200), ("prefill", 10)]),
    ],
)
def test_an_evicted_prefix_is_loaded_or_recomputed(bytes_per_s, policy, expected):
    requests = [Request(at_s, 110, 1, text=((label, 100),)) for at_s, label in enumerate("aba")]
    tier = Tier("CPU", 1e6, Link("", bytes_per_s))
    assert story_ms(run(requests, 110, offload=(tier,), offload_policy=policy), 2) == expected


@pytest.mark.parametrize(
    ("cpu_tokens", "ssd_tokens", "hit_tokens", "expected"),
    [
        (200, 0, 100, [("transfer", 10), ("prefill", 5)]),
        (160, 0, 60, [("transfer", 6), ("prefill", 45)]),
        (100, 0, 0, [("prefill", 105)]),
        (100, 100, 100, [("transfer", 50), ("prefill", 5)]),
    ],
)
def test_a_prefix_is_loaded_from_where_making_room_left_it(
    cpu_tokens, ssd_tokens, hit_tokens, expected
):
    # To let a back in, b's 100 tokens go down to the CPU, where a's 100 are the older.
    requests = [Request(at_s, 105, 1, text=((label, 100),)) for at_s, label in enumerate("aba")]
    sizes = (("CPU", cpu_tokens, 1e7), ("SSD", ssd_tokens, 2e6))
    tiers = tuple(Tier(name, 1000 * held, Link("", speed)) for name, held, speed in sizes if held)
    results = run(requests, 110, offload=tiers)
    assert results.sequences[2].prefix_hit_tokens == hit_tokens
    assert story_ms(results, 2) == expected


def test_separate_pools_remove_the_stall_and_pay_for_the_transfer():
    requests = [Request(0, 100, 100), Request(0.3, 500, 2)]
    results = run(requests, replicas=2, prefill_replicas=1, kv_link=Link("", 1e7))
    assert story_ms(results, 0) == [("prefill", 100), ("transfer", 10), ("decode", 990)]
    assert [span.replica for span in results.timeline(0)] == [0, 1, 1]
    assert results.sequences[1].ttft_s == approx(0.55)
    assert results.gpus == run(requests, replicas=2).gpus == 2


def test_perfect_drafts_give_k_plus_one_tokens_a_step():
    results = run([Request(0, 10, 42)], speculation=Speculation(3, 1.0, draft_cost=0.1))
    assert story_ms(results, 0) == [("prefill", 10), ("decode", 11 * 13)]


def test_thinking_delays_the_answer_and_not_the_first_token():
    [sequence] = run([Request(0, 10, 50, thinking_tokens=30)]).sequences
    assert (sequence.ttft_s, sequence.time_to_answer_s, sequence.end_s) == approx((0.01, 0.31, 0.5))


def test_routers():
    def replicas(requests, routing):
        return [each.replica for each in run(requests, replicas=2, routing=routing).sequences]

    long_then_short = [Request(0, 10, 500), Request(1, 10, 1), Request(2, 10, 1)]
    assert replicas(long_then_short, "round-robin") == [0, 1, 0]
    assert replicas(long_then_short, "least-loaded") == [0, 1, 1]
    texts = [Request(at_s, 110, 500, text=((label, 100),)) for at_s, label in enumerate("abba")]
    assert replicas(texts, "prefix-aware") == [0, 1, 1, 0]
    assert 1 in replicas([texts[0]] * 20, "prefix-aware")


@pytest.mark.parametrize(
    ("admission", "expected"),
    [
        (ADMISSION_ORDERS["fcfs"], [0, 1, 2]),
        (ADMISSION_ORDERS["shortest-prompt"], [1, 2, 0]),
        (lambda request: request.output_tokens, [2, 0, 1]),
    ],
)
def test_admission_order(admission, expected):
    requests = [Request(0, 30, 2), Request(0, 10, 3), Request(0, 20, 1)]
    results = run(requests, admission=admission, max_num_seqs=1)
    assert sorted(range(3), key=lambda index: results.sequences[index].end_s) == expected


def test_what_can_never_fit_is_rejected_and_misses_the_slo():
    requests = [Request(0, 95, 7), Request(0, 131_072, 1), Request(0, 95, 6), Request(1, 10, 0)]
    results = run(requests, 100)
    assert [each.rejection for each in results.sequences] == [
        "needs KV memory for 101 tokens, and a replica has 100",
        "131,073 tokens exceed the context limit of 131,072",
        None,
        None,
    ]
    assert results.slo_attainment(Slo(0.095, 0.01)) == 0.5
    assert results.slo_attainment(Slo(0.094, 0.01)) == results.slo_attainment(Slo(1, 0.009)) == 0.25
    assert results.goodput_per_s(Slo()) == approx(2 / 1.01)


def test_nothing_to_serve():
    assert simulate([]).summary(Slo())["ttft_s"]["p50"] is None
    assert simulate([]).over_time() == []


def test_windows_add_up_to_the_totals():
    results = simulate(generate("chat", 10, 20), Server(kv_tokens=9000))
    windows = results.over_time(17)
    tokens = sum(each.output_tokens_per_s * (each.end_s - each.start_s) for each in windows)
    assert tokens == approx(sum(each.request.output_tokens for each in results.completed))
    assert sum(each.preemptions for each in windows) == results.preemptions > 0
    assert sum(each.arrivals for each in windows) == len(results.sequences)
    assert 0.8 < max(each.kv_used_share for each in windows) <= results.peak_kv_share <= 1


def test_raising_in_the_progress_callback_cancels():
    def cancel(share):
        raise KeyboardInterrupt(share)

    with pytest.raises(KeyboardInterrupt, match=r"0\.25"):
        simulate([Request(0, 1, 1)] * 4, on_progress=cancel)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Request(float("nan"), 1, 1), "must arrive"),
        (lambda: Request(0, 0, 1), "at least 1 token"),
        (lambda: Request(0, 1, -1), "output tokens"),
        (lambda: Request(0, 1.5, 1), "whole numbers"),
        (lambda: simulate([Request(0, 1, 1, follows=0)]), "earlier request"),
        (lambda: EngineConfig(prefill_replicas=1), "at least one to decode"),
        (lambda: EngineConfig(routing="random"), "round-robin"),
        (
            lambda: EngineConfig(max_num_batched_tokens=4, speculation=Speculation(4)),
            "draft tokens",
        ),
        (lambda: Speculation(acceptance=70), "from 0 to 1"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_each_dp_rank_reads_its_own_prompts_with_its_part_of_the_budget():
    steps = []
    config = EngineConfig(max_num_batched_tokens=200)
    simulate([Request(0, 250, 1)] * 3, Server(dp_ranks=2), config, on_step=steps.append)
    read = [[view.step_tokens for view in step.sequences] for step in steps]
    # The third prompt shares a rank with the first, and gets what that one leaves.
    assert read[:4] == [[100, 100], [100, 100], [50, 50, 50], [100]]


def test_windowed_layers_free_what_is_past_the_window():
    """Of 1,000 tokens, a quarter of the bytes are kept whole and the rest for only 100."""
    server = Server(kv_tokens=3 * (250 + 75), window=100, windowed_share=0.75)
    results = simulate([Request(0, 999, 2)] * 4, server, EngineConfig(block_size=1))
    first_s = [each.first_token_s for each in results.sequences]
    assert first_s[0] == first_s[2] < results.sequences[2].end_s < first_s[3]
