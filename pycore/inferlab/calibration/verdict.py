"""Is a run normal for its deployment, and if not, what are the likely causes?"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from inferlab.calibration.benchmark import Server
from inferlab.calibration.expected import Speed, Trial
from inferlab.calibration.fit import MANY_FAILED, WARM_CACHE, decoding, is_held_back
from inferlab.common.wording import duration, number, percent
from inferlab.perf import Deployment
from inferlab.perf.calibration.evidence import error_band

Verdict = Literal["normal", "slower", "faster"]
VERDICTS = {"normal": "normal", "slower": "slower than usual", "faster": "faster than usual"}

_TTFT_MARGIN = 2  # TTFT is noisy, so it decides only when it is this far outside its interval.
_EAGER_STEP_S = 0.05  # Launching a model's kernels one by one seldom takes longer than this.
_KEEPING_UP = 0.9
_SPEED_UPS = ("a drafter", "a warm prefix cache", "another deployment")
_EAGER_FLAGS = {"vllm": "--enforce-eager", "sglang": "--disable-cuda-graph"}


class Cause(NamedTuple):
    name: str
    why: str

    def explains(self, verdict: Verdict) -> bool:
        """Preemption may well happen in a fast run, but it is not why the run is fast."""
        return verdict == ("faster" if self.name in _SPEED_UPS else "slower")


def against_expected(ratio: float) -> str:
    times = f"{percent(ratio)} of" if ratio < 1 else f"{number(ratio, 2)} times"
    return f"{times} what we expect"


class Comparison(NamedTuple):
    """One run beside what the built-in calibration expects of it."""

    deployment: Deployment
    server: Server
    trial: Trial
    expected: Speed

    def _outside(self, name: Literal["ttft", "tpot", "throughput"], margin: float = 1) -> int:
        """1 if it is slower than its interval, -1 if it is faster, and otherwise 0."""
        place = ("ttft", "tpot", "throughput").index(name)
        measured, expected = Speed.of(self.trial.run)[place], self.expected[place]
        if not (measured and expected and (band := error_band(name, self.deployment))):
            return 0
        low, high = band.around(expected)
        side = (measured > high * margin) - (measured < low / margin)
        return -side if name == "throughput" else side

    @property
    def _pace(self) -> int:
        return self._outside("tpot" if self.trial.run.tpot_s else "throughput")

    @property
    def verdict(self) -> Verdict:
        ttft = self._outside("ttft", _TTFT_MARGIN)
        # A queue makes TPOT look good, since fewer requests share each step.
        side = 1 if ttft > 0 else self._pace or ttft
        return "slower" if side > 0 else "faster" if side < 0 else "normal"

    @property
    def summary(self) -> str:
        run, expected, sentences = self.trial.run, self.expected, []
        for name, measured, usual in (
            ("TPOT", run.tpot_s, expected.tpot_s),
            ("TTFT", run.ttft_s, expected.ttft_s),
            ("Throughput", None if run.tpot_s else run.output_tokens_per_s, expected[2]),
        ):
            if measured and usual:
                sentences.append(f"{name} is {against_expected(measured / usual)}.")
        return " ".join(sentences)

    def causes(self) -> list[Cause]:
        """What the files state comes first, and then what the numbers suggest."""
        found: dict[str, Cause] = {}
        for cause in (*self._stated(), *self._of_waiting(), *self._of_pace()):
            found.setdefault(cause.name, cause)
        return list(found.values())

    def _stated(self) -> Iterator[Cause]:
        run, server = self.trial.run, self.server
        if server.is_eager:
            yield Cause("eager mode", f"The server ran without CUDA graphs. {self._about_graphs}")
        if run.acceptance_length or server.has_drafter:
            each = run.acceptance_length
            tokens = f"{number(each)} tokens" if each else "several tokens"
            yield Cause("a drafter", f"Speculative decoding was on, so a step gave {tokens}.")
        if run.cached_share and run.cached_share >= WARM_CACHE:
            found = f"{percent(run.cached_share)} of the prompts' tokens were cached already."
            yield Cause("a warm prefix cache", f"{found} This run's TTFT is not used in the fit.")
        if run.failed_share >= MANY_FAILED:
            failed = f"{percent(run.failed_share)} of the requests failed"
            yield Cause("failed requests", f"{failed}, so this run is not used in the fit.")

    def _of_waiting(self) -> Iterator[Cause]:
        trial, run = self.trial, self.trial.run
        offered = (run.rate_per_s or 0) * trial.output_tokens
        served = run.output_tokens_per_s or offered
        wanted = run.in_flight if run.rate_per_s else run.concurrency or run.requests
        if wanted and wanted > trial.fitting:
            yield Cause(
                "preemption",
                f"About {wanted:,.0f} requests were in flight, and the KV cache holds about "
                f"{trial.fitting:,}. The others wait, or are preempted and computed again.",
            )
        if is_held_back(trial):
            yield Cause(
                "a queue",
                f"Only about {decoding(trial):,.0f} of the {wanted:,.0f} requests were decoding at "
                "one time. Check the limit on running sequences, and the size of the KV cache.",
            )
        elif served < _KEEPING_UP * offered and (run.ttft_s or 0) * offered > trial.output_tokens:
            yield Cause(
                "a queue",
                f"Requests came at {number(run.rate_per_s or 0)} a second, and were served at "
                f"{number(served / trial.output_tokens)}. TTFT is mostly time spent waiting.",
            )
        elif self._outside("ttft") > 0 and self.verdict != "normal" and self._pace <= 0:
            yield Cause(
                "a queue",
                "Requests waited before their prefill. That happens in a short run, whose users "
                "all start together. A cold server, or a slow network or proxy, does the same.",
            )
        elif self._outside("ttft") < 0 and (self.verdict != "normal" and run.cached_share is None):
            yield Cause(
                "a warm prefix cache",
                "First tokens came too soon for new prompts. A second run with the same seed sends "
                "the same prompts, so use another seed for each run.",
            )

    def _of_pace(self) -> Iterator[Cause]:
        deployment, server, tpot_s = self.deployment, self.server, self.trial.run.tpot_s
        if self._pace < 0 and server.has_drafter is None and not is_held_back(self.trial):
            yield Cause(
                "a drafter",
                "Speculative decoding or multi-token prediction gives several tokens per step.",
            )
        if self._pace < 0 and not is_held_back(self.trial):
            yield Cause("another deployment", "Check the GPU, the GPU count and the weight format.")
        if self._pace <= 0:
            return
        extra_s = (tpot_s or 0) - (self.expected.tpot_s or 0)
        if server.is_eager is None and extra_s < _EAGER_STEP_S:
            added = f"Each step takes {duration(extra_s)} more. " if extra_s > 0 else ""
            yield Cause("eager mode", f"{added}{self._about_graphs}")
        if deployment.tp > 1:
            yield Cause(
                "PCIe",
                "The GPUs exchange data twice in every layer. That is slow over PCIe, above all "
                "without peer-to-peer access. `nvidia-smi topo -m` shows how they are joined.",
            )
        yield Cause(
            "another release or GPU",
            f"Our speeds are for {deployment.engine_profile.timed_releases}. Older releases are "
            "much slower. So is a shared or power-limited GPU, or a PCIe card of that name.",
        )

    @property
    def _about_graphs(self) -> str:
        flag = _EAGER_FLAGS.get(self.deployment.engine)
        check = f" Look for {flag} in the launch line." if flag else ""
        return f"Without CUDA graphs, the CPU launches every kernel of every step.{check}"
