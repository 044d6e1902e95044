"""The published tables, brought to one set of columns. `docs/accuracy.md` credits them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from inferlab.catalog import DEVICES
from inferlab.perf import ENGINES

Row = dict[str, str]
COLUMNS = (
    *("source", "model", "device", "tp", "pp", "ep", "dp_attention", "weights", "kv", "engine"),
    *("release", "load", "users", "input_tokens", "output_tokens", "tpot", "ttft", "throughput"),
    *("requests", "statistic"),
)
"""Times are in seconds, and throughput is of one replica. `load` is one of these:

closed     `users` each send a request when their last one ends; if empty, as many as fit
decode     `users` sequences decode, and no prompt is in their steps
rate       `users` is requests a second, whatever becomes of them
mtp        closed, with multi-token prediction
"""
MAY_SHIP = frozenset(
    {"aiconfigurator", "tensorrt-llm", "rocm", "accelmark", "cloudrift", "dstack-pd"}
)
"""Under Apache-2.0. Of the other sources, only constants and summaries of errors are shipped."""

_UNSTATED_DRAFTER_LINES = (260, 262, 289, 290, 291)  # of latency.csv
_CHAT_PROMPT_TOKENS = 500  # ML.ENERGY does not publish its prompts' length.


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def published_rows(data: Path) -> list[Row]:
    """Every run that `deploy` can describe, once."""
    rows: dict[object, Row] = {}
    for row in (*_first_tables(data), *_later_runs(data)):
        if row["device"] in DEVICES and row["engine"] in ENGINES and "tpu" not in row["device"]:
            # InferenceX and aiconfigurator publish some of the same runs. The first says
            # which of them used multi-token prediction.
            times = [f"{float(row[name]):.4g}" for name in ("tpot", "ttft") if row[name]]
            key = (row["model"], row["users"], *times) if len(times) == 2 else len(rows)
            kept = rows.setdefault(key, row)
            if row["load"] == "mtp":
                kept["load"] = "mtp"
    return list(rows.values())


def _row(source: str, given: Row, **changed: object) -> Row:
    def seconds(name: str) -> str:
        return f"{float(given[name]) / 1000:.5g}" if given.get(name) else ""

    row = {name: given.get(name, "") for name in COLUMNS} | {
        "source": source,
        "model": given["config"],
        "device": given["gpu"],
        "pp": given.get("pp", "1"),
        "ep": given.get("ep") or given.get("moe_ep", "1"),
        # Where the KV format is not stated, the queues at full memory fit `auto`, not BF16.
        "kv": given.get("kv") or "auto",
        "release": given["engine_version"],
        "load": "closed",
        "users": given.get("concurrency", ""),
        "tpot": seconds("tpot_ms"),
        "ttft": seconds("ttft_ms"),
        "throughput": given.get("output_tokens_per_s", ""),
    }
    return row | {name: str(value) for name, value in changed.items()}


def _first_tables(data: Path) -> Iterator[Row]:
    for line, row in enumerate(read_csv(data / "latency.csv"), start=2):
        load = "mtp" if line in _UNSTATED_DRAFTER_LINES else "closed"
        yield _row("aiconfigurator", row, load=load)
    for row in read_csv(data / "throughput.csv"):
        yield _row("tensorrt-llm" if row["engine"] == "trtllm" else "rocm", row)
    for row in read_csv(data / "prefill.csv"):
        yield _row("tensorrt-llm", row, users=1, output_tokens=1)


def _later_runs(data: Path) -> Iterator[Row]:
    for given in read_csv(data / "runs.csv"):
        notes = dict(re.findall(r"(\w+)=([^;]*)", given["notes"]))
        # `deploy` cannot ask for 8-bit weights with 16-bit activations. A batch that is sent at
        # once ends with its longest answers, and their lengths were not published.
        if notes.get("precision") in ("W8A16", "GPTQ-Int8") or notes["load"] == "batch":
            continue
        source = "aiconfigurator" if given["source"] == "aic-silicon" else given["source"]
        row = _row(
            source, given, **{key: notes.get(key, "") for key in ("dp_attention", "requests")}
        )
        if source == "inferencex" and notes["framework"].startswith("dynamo"):
            row["release"] = ""  # It is Dynamo's, not the engine's.
        yield from _with_load(row, notes, given["request_rate"])


def _with_load(row: Row, notes: Row, rate: str) -> Iterator[Row]:
    if rate:
        yield row | {"load": "rate", "users": rate}
    elif notes["load"] == "steady":
        # Its time per token is the median gap between tokens, which is a step with no prompt.
        row |= {"input_tokens": str(_CHAT_PROMPT_TOKENS)}
        yield row | {"tpot": ""}
        generated = 2 * int(notes["mean_generated_context"])
        yield row | {"load": "decode", "output_tokens": str(generated), "throughput": ""}
    elif "decode_workers" in notes:
        if "spec" not in notes:
            # The decode pool alone. By Little's law it holds its share of a request's time.
            decoding_s = int(row["output_tokens"]) * float(row["tpot"])
            share = decoding_s / (decoding_s + float(row["ttft"])) / int(notes["decode_workers"])
            users = str(max(1, round(int(row["users"]) * share)))
            yield row | {"load": "decode", "users": users, "ttft": "", "throughput": ""}
    else:
        if replicas := int(notes.get("replicas", 0)):
            row |= {key: str(int(row[key]) // replicas) for key in ("users", "requests")}
            row["throughput"] = f"{float(row['throughput']) / replicas:.5g}"
        yield row | {"load": "mtp" if "spec" in notes else "closed"}
