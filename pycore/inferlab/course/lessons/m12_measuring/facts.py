from inferlab.common.wording import duration, number
from inferlab.course.lessons.m12_measuring import _bench, knee_sweep
from inferlab.course.lessons.m12_measuring.open_or_closed import (
    RATE_PER_S,
    SECONDS,
    USERS,
    closed_loop,
    open_loop,
)


def facts() -> dict[str, str]:
    closed, opened = closed_loop(USERS, SECONDS), open_loop(RATE_PER_S, SECONDS)
    example = knee_sweep.measure(2.0, _bench.MAX_NUM_SEQS).steady
    return {
        "slots": number(_bench.MAX_NUM_SEQS),
        "prompt": number(_bench.TRAFFIC.prompt_tokens),
        "reply": number(_bench.TRAFFIC.output_tokens),
        "sent_rate": number(RATE_PER_S),
        "closed_rate": number(closed.requests_per_s, 2),
        "open_rate": number(opened.requests_per_s, 2),
        "closed_p99": duration(closed.p99_ttft_s(SECONDS), 2),
        "open_p99": duration(opened.p99_ttft_s(SECONDS), 2),
        "example_rate": number(example.requests_per_s, 2),
        "example_time": duration(example.mean_batch_s, 2),
        "example_running": number(example.requests_per_s * example.mean_batch_s, 2),
    }
