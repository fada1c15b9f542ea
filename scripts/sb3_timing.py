"""How soon an agent beats the tuned rule on the validation users, for sb3_results.py."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


@dataclass(frozen=True)
class Training:
    steps: int
    seconds: float
    validations: list[tuple[float, float]]  # the seconds since the start, and the mean cost

    def time_to_beat(self, cost: float) -> str:
        return next((f"{seconds:.1f} s" for seconds, own in self.validations if own < cost), "never")


def train_allot(flags: list[str], folder: str) -> Training:
    """Run allot train on one thread, and read its validations from the TensorBoard log.

    The log alone would leave out the calibration, which comes before its first entry.
    """
    began = time.time()
    command = ["allot", "train", *flags, "--out", folder]
    subprocess.run(command, check=True, stdout=sys.stderr, env=os.environ | {"GOMAXPROCS": "1"})
    events = EventAccumulator(folder).Reload().Scalars("validation/mean_cost")
    validations = [(event.wall_time - began, event.value) for event in events]
    return Training(events[-1].step, validations[-1][0], validations)


def rule_cost(folder: str, rule: str) -> float:
    """Return a rule's mean cost on a run's validation users."""
    levels = {level["name"]: level for level in json.loads(Path(folder, "baselines.json").read_text())}
    return levels[rule]["mean_cost"]
