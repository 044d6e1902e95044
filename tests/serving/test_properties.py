"""What holds under every combination of switches."""

from collections import Counter
from itertools import pairwise

import pytest

from inferlab.serving import Phase, simulate
from tests.serving.cases import random_case


def story(results):
    """All that a run reports, as labels to compare exactly and times to compare closely."""
    labels = [results.steps, results.output_tokens, results.peak_kv_share]
    times = [results.gaps.longest_s, sum(s * count for s, count in results.gaps.histogram())]
    labels.append(sum(count for _, count in results.gaps.histogram()))
    for each in results.sequences:
        spans = results.timeline(each.index)
        labels.append((each.rejection, each.preemptions, each.prefix_hit_tokens, each.replica))
        labels.append([(span.phase, span.replica) for span in spans])
        times += [each.ttft_s, each.time_to_answer_s, each.end_s, *(s.end_s for s in spans)]
    return labels, [-1 if time is None else time for time in times]


@pytest.mark.parametrize("seed", [*range(250), 378, 870, 1546, 2547])  # the last have ties
def test_the_jump_agrees_with_taking_each_step(seed):
    case = random_case(seed)
    jumped, stepped = simulate(*case), simulate(*case, jump=False)
    (labels, times), (oracle_labels, oracle_times) = story(jumped), story(stepped)
    assert labels == oracle_labels
    assert times == pytest.approx(oracle_times, abs=1e-8)
    if stepped.inter_token_s:
        assert jumped.inter_token_s.p90 == pytest.approx(stepped.inter_token_s.p90, rel=0.003)


@pytest.mark.parametrize("seed", range(300, 450))
def test_each_request_ends_once_and_its_time_is_accounted_for(seed):
    requests, server, config = random_case(seed)
    shares = []
    results = simulate(requests, server, config, on_progress=shares.append)
    assert shares == [ended / len(requests) for ended in range(1, len(requests) + 1)]
    assert results.output_tokens == sum(each.request.output_tokens for each in results.completed)
    for each in results.completed:
        assert each.generated_tokens == each.request.output_tokens
        spans = results.timeline(each.index)
        assert spans[0].start_s == pytest.approx(each.request.arrival_s, abs=1e-7)
        assert spans[-1].end_s == pytest.approx(each.end_s)
        assert all(span.end_s > span.start_s for span in spans)
        assert all(a.end_s == pytest.approx(b.start_s) for a, b in pairwise(spans))
        by_phase = dict.fromkeys(Phase, 0.0)
        for span in spans:
            by_phase[span.phase] += span.end_s - span.start_s
        assert results.time_by_phase_s(each.index) == pytest.approx(by_phase, abs=1e-7)
        if (before := each.request.follows) is not None:
            assert each.request.arrival_s >= results.sequences[before].end_s - 1e-9
    # Between a request's first and last tokens there is nothing but gaps.
    streamed_s = sum(s.end_s - s.first_token_s for s in results.completed if s.generated_tokens)
    assert sum(s * n for s, n in results.gaps.histogram()) == pytest.approx(streamed_s, abs=1e-6)


@pytest.mark.parametrize("seed", range(500, 580))
def test_memory_adds_up_at_every_step(seed):
    requests, server, config = random_case(seed)
    latest = {}

    def check(step):
        holders = Counter(block for each in step.sequences for block in each.block_table)
        cached = [block for node in step.tree for block in node.blocks]
        assert len(set(cached)) == len(cached)
        assert {block for block, count in step.ref_counts.items() if not count} <= set(cached)
        assert holders == +Counter(step.ref_counts)
        assert step.free_blocks >= 0
        # What is in no block table holds windows and recurrent state.
        unlisted = step.total_blocks - step.free_blocks - len(step.ref_counts)
        written = [each.computed_tokens + each.step_tokens for each in step.sequences]
        in_windows = sum(min(tokens, server.window or 0) for tokens in written)
        needed = in_windows * server.windowed_share + len(written) * server.state_tokens
        assert unlisted * config.block_size * server.full_share >= needed - 1e-6
        # A cached prefix may keep them too, but nothing else does.
        most = server.side_blocks(10**6, config.block_size)
        assert unlisted <= most * (len(step.sequences) + len(step.tree))
        assert all(0 <= block < step.total_blocks for block in step.ref_counts)
        for each in step.sequences:
            if each.step_tokens:
                written = each.computed_tokens + each.step_tokens
                assert written <= len(each.block_table) * config.block_size
        for tier, offload in enumerate(config.offload, start=1):
            blocks = sum(len(node.keys) for node in step.tree if node.tier == tier)
            assert blocks * config.block_size * 1000 <= offload.capacity_bytes
        assert sum(each.step_tokens > 0 for each in step.sequences) <= config.max_num_seqs
        if config.chunked_prefill:
            assert sum(each.step_tokens for each in step.sequences) <= config.max_num_batched_tokens
        before = latest.get(step.replica)
        assert step.end_s >= step.start_s >= (before.end_s if before else 0)
        latest[step.replica] = step

    observed = simulate(requests, server, config, on_step=check)
    for step in latest.values():
        assert step.sequences == step.waiting == ()
        assert not any(node.locks for node in step.tree)
    assert story(observed) == story(simulate(requests, server, config, jump=False))


def test_the_cases_reach_every_phase_and_both_rejections():
    phases, rejections = set(), set()
    for seed in range(60):
        results = simulate(*random_case(seed))
        phases |= {phase for phase, seconds in results.mean_time_by_phase_s().items() if seconds}
        rejections |= {"context" in each.rejection for each in results.rejected}
    assert phases == set(Phase) - {Phase.RETRY}
    assert rejections == {True, False}
