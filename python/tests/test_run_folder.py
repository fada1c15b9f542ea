"""A run folder, as TensorBoard and safetensors read it."""

import csv
import math
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import safetensors.torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from conftest import allot


def metrics(run: Path) -> list[dict[str, str]]:
    path = run / "metrics.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def logged_steps(run: Path) -> list[int]:
    if not run.exists():
        return []
    events, tag = EventAccumulator(str(run)).Reload(), "validation/mean_response"
    return [event.step for event in events.Scalars(tag)] if tag in events.Tags()["scalars"] else []


def assert_events_equal_metrics(run: Path) -> None:
    events = EventAccumulator(str(run), purge_orphaned_data=False).Reload()
    for tag in ("validation/mean_response", "train/loss"):
        logged = [(int(row["step"]), float(row[tag.split("/")[1]] or "nan")) for row in metrics(run)]
        expected = [(step, np.float32(value)) for step, value in logged if not math.isnan(value)]
        assert expected
        assert [(event.step, event.value) for event in events.Scalars(tag)] == expected


def test_tensorboard_reads_the_events(run: Path) -> None:
    assert_events_equal_metrics(run)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_tensorboard_reads_a_resumed_run(config: Path, tmp_path: Path, stop: str) -> None:
    run, steps = tmp_path / "run", 300_000
    flags = [f"--config={config}", f"--out={run}", f"--steps={steps}", "--set=train.validations=150"]
    with subprocess.Popen(["allot", "train", *flags], stdout=subprocess.DEVNULL) as training:
        while len(logged_steps(run)) < 3 and training.poll() is None:
            time.sleep(0.005)
        training.send_signal(getattr(signal, stop))
    assert 0 < logged_steps(run)[-1] < steps
    # TensorBoard keeps the file open, so the resumed run must add to this very one.
    (path,) = run.glob("*tfevents*")
    running = EventAccumulator(str(run)).Reload()
    with path.open("rb") as following:
        seen = following.read()
        allot("train", "--resume", run)
        assert seen + following.read() == path.read_bytes()
    assert [event.step for event in running.Reload().Scalars("validation/mean_response")] == logged_steps(run)
    assert int(metrics(run)[-1]["step"]) == steps
    assert_events_equal_metrics(run)


@pytest.mark.parametrize("name", ["best.safetensors", "last.safetensors"])
def test_safetensors_opens_the_checkpoints(run: Path, name: str) -> None:
    arrays = safetensors.numpy.load_file(run / name)
    assert all(a.dtype == np.float32 and np.isfinite(a).all() for a in arrays.values())
    assert (32, 32) in [a.shape for a in arrays.values()]  # between the default hidden layers
    tensors = safetensors.torch.load_file(run / name)
    assert all(np.array_equal(tensors[key].numpy(), array) for key, array in arrays.items())
    with safetensors.safe_open(run / name, "numpy") as file:
        assert file.metadata()
