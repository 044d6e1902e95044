from random import Random

from inferlab.common.wording import duration, number
from inferlab.course.formulas.load_tests import littles_law
from inferlab.course.inputs import Slider
from inferlab.course.lessons.m12_measuring.open_or_closed import (
    RATE_PER_S,
    SECONDS,
    USERS,
    open_loop,
)
from inferlab.course.questions import Check, Prediction, Problem
from inferlab.course.why import Reasons, Why


def _open_loop_ttft() -> tuple[float, str]:
    opened = open_loop(RATE_PER_S, SECONDS)
    return opened.p99_ttft_s(SECONDS), (
        f"The server can finish only about {number(opened.requests_per_s, 2)} requests/s. The rest "
        f"join a queue, which holds {opened.census.waiting(SECONDS)} requests when the test ends. "
        "At that rate, you can watch it grow in the figure below."
    )


def _why_closed_loop_hides_overload() -> Reasons:
    return Reasons(
        prompt="A server passes a closed-loop test with a low TTFT. In production it finishes the "
        "same number of requests per second, but TTFT is many seconds. Why did the test miss this?",
        reason="The test's clients slowed down whenever the server did.",
        explanation="Each client waited for its reply before it sent again, so no queue could "
        "build up. Real users arrive at their own rate, and that rate is above what the server "
        "can finish.",
        misconceptions={
            "The test did not keep the GPU busy, so each step was faster.": (
                "The throughput is the same in both cases, so the GPU does the same work. The "
                "extra seconds are spent before a request joins the batch."
            ),
            "The test had too few requests to give a trustworthy p99.": (
                "A larger sample would give the same result. With a fixed number of clients, the "
                "queue has a fixed limit however long the test runs."
            ),
            "The test ran on the same machine, so it left out the network's delay.": (
                "A network adds tens of milliseconds to each request. It does not add many seconds."
            ),
        },
    )


def _tpot_from_a_log(random: Random) -> Problem:
    tokens = random.choice((11, 16, 21, 26))
    ttft_ms, tpot_ms = 100 * random.randint(4, 15), random.randint(18, 60)
    total_ms = ttft_ms + tpot_ms * (tokens - 1)
    return Problem(
        prompt=f"A client gets its first token {ttft_ms:,} ms after it sends a request. It gets "
        f"the last token {total_ms:,} ms after it sends the request. The reply has {tokens} "
        "tokens. What is the TPOT?",
        answer=tpot_ms,
        unit="ms",
        hint="TPOT is the mean gap between tokens. How long do the gaps last together, and how "
        "many are there?",
        explanation=f"The {tokens} tokens have {tokens - 1} gaps between them, which last "
        f"{total_ms:,} − {ttft_ms:,} = {total_ms - ttft_ms:,} ms together.",
        slips={
            "That includes the wait for the first token, which belongs to TTFT.": total_ms / tokens,
            f"That divides by {tokens} tokens. They have only {tokens - 1} gaps.": (
                (total_ms - ttft_ms) / tokens
            ),
        },
    )


def _requests_in_flight(random: Random) -> Problem:
    rate, ttft_s = random.randint(3, 20), random.choice((1, 1.5, 2))
    gaps, tpot_ms = random.choice((200, 300, 400, 500)), random.choice((20, 25, 30, 40))
    decode_s = gaps * tpot_ms / 1000
    in_flight = littles_law(rate, ttft_s + decode_s)
    return Problem(
        prompt=f"A service finishes {rate} requests/s, and its queue is not growing. The mean TTFT "
        f"is {duration(ttft_s)}. After the first token, a reply has {gaps} more tokens at "
        f"{tpot_ms} ms each. How many requests are in flight, on average?",
        answer=float(in_flight),
        unit="requests",
        hint="Use Little's law. A request is in flight from when it is sent until its last token.",
        explanation=f"A request stays for {duration(ttft_s)} + {gaps} × {tpot_ms} ms. Little's law "
        f"gives {in_flight.working.substituted}.",
        slips={
            "That leaves out the time before the first token.": rate * decode_s,
            "That leaves out the decode, which is most of a request's time.": rate * ttft_s,
        },
    )


QUESTIONS = {
    "open_loop_ttft": Prediction(
        f"With {USERS} users in a closed loop, this server's p99 TTFT is under half a second. Now "
        f"we send {number(RATE_PER_S)} requests/s in an open loop, for {SECONDS} s. The server "
        "finishes about as many requests per second as before. What is the p99 TTFT?",
        Slider(
            "guess",
            "Your guess",
            (0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0, 14.0, 18.0, 24.0, 30.0, 60.0),
            0.5,
            unit="s",
        ),
        _open_loop_ttft,
    ),
    "why_closed_loop_hides_overload": Why(_why_closed_loop_hides_overload),
    "tpot_from_a_log": Check(_tpot_from_a_log),
    "requests_in_flight": Check(_requests_in_flight),
}
