"""A stand-in for a training script: train.py RUN STEPS [crash | leak | retry]."""

import signal
import sys
import time
import traceback
from pathlib import Path

from support import log_point

run, steps, fault = Path("runs", sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
signal.signal(signal.SIGUSR1, lambda *_: print("warned"))
print(f"Logging to {run}")
held = []
for step in range(steps):
    log_point(run, min(step, 127), 1 / (step + 1))
    print(f"step {step}/{steps} loss {1 / (step + 1):.3f}")
    if step == 2 and fault == ["crash"]:
        raise ValueError("the shapes do not match")
    if step == 2 and fault == ["leak"]:
        held.append(b"x" * 300_000_000)
    if step == 2 and fault == ["retry"]:
        try:
            raise MemoryError("too large a batch")
        except MemoryError:
            traceback.print_exc()
    time.sleep(1)
