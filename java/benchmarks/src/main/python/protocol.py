"""How a peer in Python talks to the benchmark. Worker.java describes the requests."""

import sys
import time
from collections.abc import Callable, Mapping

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


def serve(call: Call | None, set_ups: Mapping[str, Callable[[], Call]] | None = None) -> None:
    """Answers until the input ends, starting with this work. Any others are set up by their labels."""
    for request in sys.stdin:
        verb, argument = request.strip().split(" ", 1)
        if verb == "work":
            call = set_ups[argument]() if set_ups and argument in set_ups else None
            print("reply", int(call is not None), flush=True)
        elif verb == "time" and call:
            print("reply", nanos_per_call(call, int(argument) * 1_000_000), flush=True)
        else:
            raise ValueError(f"Cannot answer {request}")
