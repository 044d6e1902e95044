"""One server under two loads: users who wait for each reply, and arrivals by the clock."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Any

from inferlab.common.wording import counted, duration, number
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.load_tests import Census
from inferlab.course.inputs import Slider, ladder
from inferlab.course.lessons.m12_measuring import _bench
from inferlab.perf import Working
from inferlab.serving import Results, simulate
from inferlab.serving.metrics import percentiles
from inferlab.workload import fixed_users, generate

USERS, RATE_PER_S, SECONDS = _bench.MAX_NUM_SEQS, 4.0, 120
_RAMP_S = 8  # Users join one by one, or their first prompts would set the p99.
_WARM_UP_S = 20
_FRAMES, _MOST_DOTS = 30, 150
_LONG_QUEUE = 10


@dataclass(frozen=True)
class LoadTest:
    """Requests that are sent after `seconds` are left out of every result."""

    results: Results
    census: Census
    seconds: int

    def p99_ttft_s(self, now_s: float) -> float:
        """Of the requests that were sent by then, however long they went on to wait."""
        sent = (each for each in self.results.sequences if each.request.arrival_s <= now_s)
        found = percentiles.of_values(each.ttft_s for each in sent)
        assert found  # The first request is sent at 0 s.
        return found.p99

    @property
    def finished(self) -> int:
        return self.census.finished(self.seconds) - self.census.finished(_WARM_UP_S)

    @property
    def requests_per_s(self) -> float:
        return self.finished / (self.seconds - _WARM_UP_S)

    def dots(self) -> list[tuple[float, float]]:
        """When a request was sent, and its TTFT."""
        sent = sorted(
            (round(each.request.arrival_s, 1), round(each.ttft_s or 0, 2))
            for each in self.results.sequences
            if each.request.arrival_s <= self.seconds
        )
        return sent[:: ceil(len(sent) / _MOST_DOTS)]


def _requests_each(users: int, seconds: int) -> int:
    """Enough that the fastest user is still sending when the test ends."""
    return ceil(seconds / max(5, users / 4.5)) + 2


@lru_cache(maxsize=2)
def closed_loop(users: int, seconds: int) -> LoadTest:
    each = _requests_each(users, seconds)
    requests = fixed_users(_bench.TRAFFIC, users, each, ramp_s=_RAMP_S, seed=_bench.SEED)
    results = simulate(requests, _bench.server(), _bench.CONFIG)
    return LoadTest(results, Census(results.sequences), seconds)


@lru_cache(maxsize=2)
def open_loop(rate_per_s: float, seconds: int) -> LoadTest:
    requests = generate(_bench.TRAFFIC, rate_per_s, seconds, seed=_bench.SEED)
    results = simulate(requests, _bench.server(), _bench.CONFIG)
    return LoadTest(results, Census(results.sequences), seconds)


def _verdict(closed: LoadTest, opened: LoadTest, users: int) -> tuple[str, str]:
    closed_s, open_s = (each.p99_ttft_s(each.seconds) for each in (closed, opened))
    is_alike = abs(opened.requests_per_s / closed.requests_per_s - 1) < 0.1
    waiting = opened.census.waiting(opened.seconds)
    opening = "About the same throughput, and a" if is_alike else "The two tests report a"
    closed_words = (
        f"The closed loop always has {users - _bench.MAX_NUM_SEQS} more users than batch slots, so "
        "its queue cannot grow."
        if users > _bench.MAX_NUM_SEQS
        else "The closed loop sends a request only when a slot is free."
    )
    open_words = (
        f"The open loop ends with {waiting:,} requests in its queue."
        if waiting >= _LONG_QUEUE
        else "The open loop ends with almost no queue: the server keeps up with this rate."
    )
    return (
        f"{opening} p99 TTFT of {duration(closed_s, 2)} against {duration(open_s, 2)}.",
        f"{closed_words} {open_words}",
    )


def _frame(closed: LoadTest, opened: LoadTest, users: int, now_s: float) -> Frame:
    tests = {"Closed": closed, "Open": opened}
    waiting = opened.census.waiting(now_s)
    if now_s >= closed.seconds:
        story = _verdict(closed, opened, users)
    elif waiting >= _LONG_QUEUE:
        story = (
            f"{waiting:,} requests wait in the open loop.",
            "Its clients keep sending, whether or not the server keeps up.",
        )
    else:
        story = (
            "The server keeps up with the open loop.",
            f"The closed loop never has more than {counted(users, 'request')} in flight.",
        )
    counts = [(each.census.waiting(now_s), each.census.running(now_s)) for each in tests.values()]
    readouts = [
        Readout(f"{name}: p99 TTFT", duration(test.p99_ttft_s(now_s), 2), "token")
        for name, test in tests.items()
    ]
    return Frame(*story, {"now": round(now_s, 1), "counts": counts}, readouts)


def _lane(title: str, client: str, test: LoadTest) -> dict[str, Any]:
    throughput = f"Throughput: {test.requests_per_s:.1f} requests/s"
    return {"title": title, "client": client, "throughput": throughput, "dots": test.dots()}


def compute(rate: float, users: int, seconds: int) -> Run:
    closed, opened = closed_loop(users, seconds), open_loop(rate, seconds)
    return Run(
        scene={
            "seconds": seconds,
            "slots": _bench.MAX_NUM_SEQS,
            "lanes": [
                _lane("Closed loop", f"{users} users", closed),
                _lane("Open loop", f"{number(rate)} per s", opened),
            ],
        },
        frames=[_frame(closed, opened, users, seconds * n / _FRAMES) for n in range(_FRAMES + 1)],
        math=[
            Working(
                f"{name} loop: throughput",
                "requests finished after the warm-up ÷ time after the warm-up",
                f"{test.finished:,} requests ÷ ({seconds} s − {_WARM_UP_S} s)",
                f"{number(test.requests_per_s)} requests/s",
            )
            for name, test in (("Closed", closed), ("Open", opened))
        ],
        python=Snippet(
            f"{_bench.server_code('Workload, fixed_users, generate')}{_bench.traffic_code()}"
            f"closed = fixed_users(traffic, {users}, {_requests_each(users, seconds)}, "
            f"ramp_s={_RAMP_S}, seed={_bench.SEED})\n"
            f"opened = generate(traffic, {rate}, {seconds}, seed={_bench.SEED})\n\n"
            "def p99_ttft_s(requests):\n"
            "    served = simulate(requests, server, config).sequences\n"
            f"    waits = sorted(s.ttft_s for s in served if s.request.arrival_s <= {seconds})\n"
            "    return waits[-1 - len(waits) // 100]\n",
            {
                "p99_ttft_s(closed)": closed.p99_ttft_s(seconds),
                "p99_ttft_s(opened)": opened.p99_ttft_s(seconds),
            },
        ),
    )


_GUESS_CASE = {"rate": RATE_PER_S}
FIGURE = Figure(
    kind="loop",
    title="When do two tests of one server disagree?",
    blurb="Both tests use the same server and the same kind of requests. Try rates above and "
    "below 3 requests/s. Then make the test longer, and see which result changes.",
    inputs=(
        Slider(
            "rate",
            "Open loop: rate",
            ladder(n / 4 for n in range(4, 21)),
            2.5,
            "requests/s",
            flag="--request-rate",
        ),
        Slider(
            "users",
            "Closed loop: concurrency",
            ladder(range(8, 65, 4)),
            USERS,
            "users",
            flag="--max-concurrency",
        ),
        Slider("seconds", "Length of the test", ladder(range(60, 181, 30)), SECONDS, "s"),
    ),
    legend={"token": "A request in the batch, and a TTFT", "stall": "A request in the queue"},
    basis=_bench.BASIS,
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_poster=1,
)
