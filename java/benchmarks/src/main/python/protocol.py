"""How a peer in Python talks to the benchmark."""

import sys
import time
from collections.abc import Callable


def serve(call: Callable[[], object]) -> None:
    """For each number of milliseconds that is read, repeats the call for that long and prints nanoseconds a call."""
    for millis in sys.stdin:
        start, calls, elapsed = time.perf_counter_ns(), 0, 0
        while elapsed < int(millis) * 1_000_000:
            call()
            calls, elapsed = calls + 1, time.perf_counter_ns() - start
        print("nanoseconds", elapsed / calls, flush=True)
