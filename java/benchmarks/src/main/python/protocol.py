"""How a peer in Python talks to the benchmark. Worker.java describes the requests."""

import itertools
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Call = Callable[[], object]
CHUNK_NANOS = 5_000_000


def nanos_per_call(call: Call, budget_nanos: int) -> float:
    start, calls, elapsed, chunk = time.perf_counter_ns(), 0, 0, 1
    while elapsed < budget_nanos:
        for _ in range(chunk):
            call()
        calls, before, elapsed = calls + chunk, elapsed, time.perf_counter_ns() - start
        chunk *= 2 if elapsed - before < CHUNK_NANOS else 1
    return elapsed / calls


def median_nanos(call: Call, budget_nanos: int) -> float:
    clock = [time.perf_counter_ns()]
    while clock[-1] - clock[0] < budget_nanos:
        call()
        clock.append(time.perf_counter_ns())
    return statistics.median_high(after - before for before, after in itertools.pairwise(clock))


def status_bytes(name: str) -> float:
    """Returns one of the sizes that Linux gives for this process, or elsewhere NaN."""
    status = Path("/proc/self/status")
    found = re.search(rf"{name}:\s*(\d+)", status.read_text()) if status.exists() else None
    return 1024 * int(found[1]) if found else math.nan


def reply(*numbers: float) -> None:
    # Java reads JSON's spellings of NaN and Infinity, and not Python's.
    print("reply", *map(json.dumps, numbers), flush=True)


def serve(
    call: Call | None,
    set_ups: Mapping[str, Callable[[], Call]] | None = None,
    answers: Mapping[str, Callable[[], Sequence[float]]] | None = None,
) -> None:
    """Answers until the input ends, starting with this work.

    Any other work is set up by its label. `answers` has the requests that only this worker knows.
    """
    for request in sys.stdin:
        verb, _, argument = request.strip().partition(" ")
        if verb == "work":
            call = set_ups[argument]() if set_ups and argument in set_ups else None
            reply(int(call is not None))
        elif verb == "time" and call:
            reply(nanos_per_call(call, int(argument) * 1_000_000))
        elif verb == "median" and call:
            reply(median_nanos(call, int(argument) * 1_000_000))
        elif answers and verb in answers:
            reply(*answers[verb]())
        else:
            raise ValueError(f"Cannot answer {request}")
