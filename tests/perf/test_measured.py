"""The measured basis, against arithmetic done here, the hardware's limits and the simulator."""

from dataclasses import replace
from math import hypot
from random import Random
from statistics import mean

import pytest

from inferlab import decode_step, deploy, fit, predict, prefill_step
from inferlab.catalog import DEVICES, MODELS
from inferlab.perf import ENGINES, Batch, cost_model
from inferlab.perf.calibration.adjustment import Adjustment
from inferlab.perf.calibration.constants import Constants
from inferlab.perf.calibration.kernels import timing
from inferlab.perf.cost.classroom import ClassroomCosts
from inferlab.perf.cost.measured import MeasuredCosts
from inferlab.serving import EngineConfig, Server, simulate
from inferlab.workload import Workload, fixed_users


def measured(model, device="h200", **choices):
    return deploy(model, device, basis="measured", **choices)


def costs_with(deployment, adjustment=None, **chosen):
    """Kernels alone and no overheads, but for what is chosen."""
    bare = {name: float(name.endswith(("_factor", "_spread"))) for name in Constants._fields}
    return MeasuredCosts(deployment, Constants(**bare | chosen), adjustment or Adjustment())


def decode(costs, sequences, context=1000):
    return costs.step(Batch.decode(sequences, context, costs.spans))


def seeded_deployments():
    random = Random(7)
    for name, model in MODELS.items():
        split = {"tp": random.choice([1, 2, 4]), "pp": random.choice([1, 2])}
        if model.experts:
            split |= {"ep": split["tp"], "dp_attention": random.random() < 0.5}
        yield measured(
            name,
            random.choice(["a100", "h100", "b200", "l40s", "mi300x"]),
            weights=random.choice(["bf16", "fp8", "fp4", "int4"]),
            kv=random.choice(["bf16", "auto"]),
            engine=random.choice(ENGINES),
            **({} if name in ("falcon-7b", "phi-4") else split),
        )


def test_a_decode_step_adds_up_as_it_does_by_hand():
    replica = measured("llama-3.1-8b", "h100")
    matrix, attention, prefill = (
        timing(replica.device, each, "bf16") for each in ("matrix", "decode", "prefill")
    )
    read = 8_030_261_248 - 128_256 * 4096  # all but the embedding
    moved = (4096 + 6144) + (4096 + 4096) + (4096 + 2 * 14_336) + (14_336 + 4096)
    by_hand = (
        hypot(
            2 * read / matrix.bandwidth_share / 3.35e12,
            4 * 2 * read / matrix.compute_share / 989e12,
        )
        + 4
        * 1000
        * hypot(
            131_072 / attention.bandwidth_share / 3.35e12,
            32 * 4 * 4096 / attention.compute_share / 989e12,
        )
        + 4 * 32 * moved * matrix.activation_bytes / 3.35e12
        + 4 * 32 * 4096 * (attention.activation_bytes + prefill.activation_bytes) / 3.35e12
        + 32 * (4 * matrix.start_s + attention.start_s + 50e-6)
        + 4 * 10e-6
    )
    costs = costs_with(replica, layer_s=50e-6, sequence_s=10e-6)
    assert decode(costs, 4).seconds == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("device", "tp", "tokens", "timed_s"),
    [("h100", 8, 1, 5e-6), ("h100", 8, 4096, 330e-6), ("rtx-pro-6000-server", 4, 1024, 890e-6)],
)
def test_an_all_reduce_takes_about_as_long_as_it_was_timed(device, tp, tokens, timed_s):
    # From NVIDIA's aiconfigurator (Apache-2.0), for 8,192 elements a token.
    costs = costs_with(measured("llama-3.1-70b", device, tp=tp))
    assert 0.6 < decode(costs, tokens).communication_s / 160 / timed_s < 1.7


def test_links_follow_the_way_that_devices_are_wired():
    def links_s(device, tp, model="llama-3.1-70b", **choices):
        return decode(costs_with(measured(model, device, tp=tp, **choices)), 4096).communication_s

    # Two MI300X share one wire of their seven. A switch gives two H100 all that they have.
    assert links_s("mi300x", 2) > 2 * links_s("mi300x", 8)
    assert links_s("h100", 2) < links_s("h100", 8)
    # 32 GB200 share one NVLink domain, where 32 B200 are four machines.
    wide = {"model": "deepseek-v3", "ep": 32, "dp_attention": True}
    assert links_s("b200", 32, **wide) > 5 * links_s("gb200", 32, **wide)


def test_with_dp_attention_one_pool_reads_a_whole_prompt_while_the_others_wait():
    costs = costs_with(measured("deepseek-v3", tp=8, ep=8, dp_attention=True))
    decodes, prompt = Batch.decode(64, 100, costs.spans), Batch.prefill(8000, 0, costs.spans)
    one, eight, nine = (costs.step(decodes + prompt * n).attention.compute_s for n in (1, 8, 9))
    assert (eight, nine) == pytest.approx((one, 2 * one), rel=0.01)


def test_only_a_small_step_with_a_prompt_is_replayed_from_graphs():
    def step_s(engine, tokens):
        replica = measured("llama-3.1-8b", engine=engine)
        costs = costs_with(replica, eager_layer_s=0.1, graphed_share=0.25)
        return costs.step_s(Batch.prefill(tokens, 0, costs.spans))

    found = step_s("vllm", 512), step_s("vllm", 513), step_s("trtllm", 512)
    assert found == pytest.approx((0.8, 3.2, 3.2), rel=0.001)


def test_a_chip_with_few_flops_for_its_watts_comes_closer_to_its_peak():
    l4, l40s, geforce = (
        timing(DEVICES[name], "matrix", "bf16").compute_share for name in ("l4", "l40s", "rtx-4090")
    )
    assert l4 < l40s < geforce < 1


def test_weight_only_int4_speeds_up_decode_but_not_prefill():
    narrow, wide = (measured("llama-3.1-8b", "rtx-4090", weights=each) for each in ("int4", "bf16"))
    assert decode_step(narrow, 1, 100).seconds < 0.5 * decode_step(wide, 1, 100).seconds
    assert prefill_step(narrow, 4096).seconds > 0.95 * prefill_step(wide, 4096).seconds


@pytest.mark.parametrize(
    ("part", "term"),
    [
        ("kv", "attention_s"),
        ("links", "communication_s"),
        ("layers", "layers_s"),
        ("sequences", "host_s"),
    ],
)
def test_an_adjustment_scales_its_own_part_of_a_step_alone(part, term):
    replica = measured("qwen3-30b-a3b", tp=2)
    usual, slow = (
        decode(costs_with(replica, each, sequence_s=1e-5), 8)
        for each in (None, Adjustment(**{part: 3}))
    )
    assert slow.seconds - usual.seconds == pytest.approx(2 * getattr(usual, term))
    assert getattr(usual, term) > 0


def test_a_prompt_waits_for_the_cpu_but_checking_drafts_does_not():
    costs = costs_with(measured("llama-3.1-8b"), eager_layer_s=0.01, graphed_share=1)
    drafts = Batch.decode(8, 500, costs.spans, tokens_each=5)
    last_chunk = Batch.prefill(2, 100_000, costs.spans)
    assert costs.step(drafts).seconds < 0.01
    for batch in (last_chunk, drafts + Batch.prefill(5, 0, costs.spans)):
        assert costs.step(batch).seconds == pytest.approx(32 * 0.01, rel=0.001)


@pytest.mark.parametrize("deployment", [*seeded_deployments()], ids=lambda each: each.model.name)
def test_no_step_beats_the_hardware(deployment):
    costs = cost_model(deployment)
    at_peak = ClassroomCosts(replace(deployment, calibration=None), efficiency=1)
    for sequences, context in ((1, 10), (7, 3000), (300, 20_000)):
        decodes = Batch.decode(sequences, context, costs.spans)
        for batch in (decodes, decodes + Batch.prefill(2000, 100, costs.spans)):
            seconds = costs.step_s(batch)
            assert seconds == pytest.approx(costs.step(batch).seconds)
            # The classroom's even routing reads more experts than a real router does.
            floor = at_peak.step(batch)
            assert seconds > (floor.compute_s if deployment.model.experts else floor.seconds)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("model", "users", "prompt", "answer"),
    [
        ("llama-3.1-70b", 1, 2000, 100),
        ("llama-3.1-70b", 32, 4000, 300),
        ("gpt-oss-120b", 16, 4000, 500),
    ],
)
def test_predict_agrees_with_the_simulator(engine, model, users, prompt, answer):
    replica = measured(model, tp=4, engine=engine)
    requests = fixed_users(Workload(prompt, answer, spread=0), users, 10)
    results = simulate(requests, Server.of(replica), EngineConfig(prefix_cache=False))
    predicted = predict(replica, prompt, answer, users)
    assert results.tpot_s.mean == pytest.approx(predicted.tpot_s, rel=0.08)
    assert results.output_tokens_per_s == pytest.approx(predicted.output_tokens_per_s, rel=0.05)
    if users == 1:
        assert results.ttft_s.mean == pytest.approx(predicted.ttft_s)


@pytest.mark.parametrize("users", [8, 64])
@pytest.mark.parametrize(("prompt", "answer"), [(4000, 1000), (1000, 100)])
def test_a_first_token_lies_between_users_who_drift_apart_and_users_in_step(users, prompt, answer):
    replica = measured("llama-3.1-70b", tp=4)
    apart, in_step = (
        simulate(
            fixed_users(Workload(prompt, answer, spread=spread), users, 10),
            Server.of(replica),
            EngineConfig(prefix_cache=False),
        ).ttft_s.mean
        for spread in (0.1, 0)
    )
    assert apart < predict(replica, prompt, answer, users).ttft_s < in_step


@pytest.mark.parametrize("engine", ENGINES)
def test_waiting_for_other_users_prompts_costs_the_replica_no_throughput(engine):
    # Prefill keeps this GPU busy, however many users there are.
    replica = measured("llama-3.1-8b", engine=engine)
    alone, *shared = (predict(replica, 20_000, 10, n).output_tokens_per_s for n in (1, 2, 8, 32))
    assert shared == pytest.approx([alone] * 3, rel=0.1)


def test_every_user_is_always_either_waiting_or_being_served():
    # Little's law, with more users than fit as well as fewer.
    for users in (1, 20, 500):
        found = predict(measured("llama-3.1-70b", weights="fp8"), 4000, 400, users)
        request_s = found.ttft_s + 399 * found.tpot_s
        assert found.output_tokens_per_s / 400 * request_s == pytest.approx(users)


def test_published_runs_are_near_their_predictions():
    # From NVIDIA's aiconfigurator sample and TensorRT-LLM's overview, both Apache-2.0.
    llama = measured("llama-3.1-70b", tp=4, weights="fp8", kv="fp8")
    mistral = measured("mistral-7b-v0.1", "a100", engine="trtllm")
    ratios = [
        predict(llama, 1024, 1024, 16).tpot_s / 10.9e-3,
        predict(measured("gpt-oss-120b", tp=2), 8192, 1024, 32).tpot_s / 15.7e-3,
        predict(mistral, 2048, 2048, "max").output_tokens_per_s / 2363,
    ]
    assert all(0.85 < ratio < 1.15 for ratio in ratios)
    assert mean(ratios) == pytest.approx(1, abs=0.08)


def test_an_interval_holds_its_prediction():
    found = predict(measured("llama-3.1-8b"), concurrency=8)
    assert all(low < getattr(found, name) < high for name, (low, high) in found.intervals.items())
    assert predict(deploy("llama-3.1-8b", basis="classroom")).intervals == {}


@pytest.mark.parametrize(
    ("replica", "prompt", "gap"),
    [
        (measured("llama-3.1-8b", weights="fp8"), 1000, None),
        (measured("llama-3.1-8b", weights="fp8"), 130_000, "prompts over 129,042 tokens"),
        (measured("llama-3.1-8b", "a10g"), 1000, "the device A10G"),
        (measured("llama-3.1-8b", "rtx-4090", engine="sglang"), 1000, "SGLang on RTX 4090"),
        (measured("llama-3.1-8b", "b200", weights="int4"), 1000, "INT4 weights on B200"),
        (measured("llama-3.1-8b", weights="fp8", pp=2), 1000, "pipeline stages"),
        (measured("llama-3.1-70b", tp=16), 1000, "tensor parallelism across machines"),
        (measured("qwen3.5-27b", weights="fp8"), 1000, None),
        (measured("nemotron-3-nano-30b-a3b"), 1000, "layers with Mamba-2"),
    ],
)
def test_a_prediction_says_where_it_leaves_the_measurements(replica, prompt, gap):
    said = [note for note in predict(replica, prompt).notes if note.startswith("Outside")]
    assert said == ([f"Outside what was measured: {gap}."] if gap else [])


def test_an_automatic_kv_format_follows_the_arithmetic_not_the_storage():
    cases = {("h100", "fp8"): "fp8", ("b200", "fp4"): "fp8", ("a100", "fp8"): "bf16"}
    for (device, weights), kv in (cases | {("h100", "int8"): "bf16"}).items():
        assert deploy("qwen2.5-7b", device, weights=weights, kv="auto").kv.name == kv


def test_tensorrt_llm_takes_its_share_of_what_the_weights_leave():
    whole = fit(
        measured("llama-3.1-70b", "h100", tp=2, engine="trtllm", memory_utilization=1)
    ).kv_tokens
    default = fit(measured("llama-3.1-70b", "h100", tp=2, engine="trtllm")).kv_tokens
    assert default == pytest.approx(0.9 * whole, abs=2)


def test_block_scales_slow_only_fp8():
    plain = replace(MODELS["qwen3-32b"], fp8_in_blocks=False)
    for step in (lambda each: prefill_step(each, 4096), lambda each: decode_step(each, 1, 0)):
        blocks, whole = (step(measured(m, weights="fp8")).seconds for m in ("qwen3-32b", plain))
        assert blocks > whole
        assert step(measured("qwen3-32b")) == step(measured(plain))
