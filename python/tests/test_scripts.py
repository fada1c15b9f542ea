"""The repository's Python scripts and the manual's examples, at a small size."""

import csv
import json
import math
import re
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import allot

ROOT = Path(__file__).resolve().parents[2]


def script(name: str, *arguments: object) -> str:
    command = [sys.executable, ROOT / "scripts" / name, *map(str, arguments)]
    return subprocess.check_output(command, text=True)


def figures(output: str) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def test_simpy_agrees_with_allot(config: Path, tmp_path: Path) -> None:
    tables, library = tmp_path / "tables.json", tmp_path / "library.json"
    library.write_text(allot("graphs", "generate"))
    flags = ["--config", config, "--set=episode.users=500"]
    tables.write_text(allot("graphs", "table", library, *flags, "--json"))
    report = json.loads(allot("eval", "--graphs", library, *flags, "--policy=fixed:1,2", "--json"))
    row = report["policies"][0]
    flags = [f"--rate={report['rate']}", "--pool=6,8", "--users=500", "--rounds=1"]
    simpy = figures(script("simpy_queue.py", tables, *flags))
    error = math.hypot(simpy["standard_error"], (row["ci95"][1] - row["ci95"][0]) / 4)
    assert abs(simpy["mean_response"] - row["mean_response"]) < 4 * error < row["mean_wait"] / 2


def test_the_speed_scripts_print_their_figures(config: Path) -> None:
    assert set(figures(script("gym_speed.py", "--config", config, "--steps=500"))) == {"single", "vector"}
    assert float(script("sb3_speed.py", "--preset=tasks", "--play=8", "--steps=200", "--rounds=1")) > 0
    assert (
        figures(script("gym_speed.py", "--preset=tasks", "--observation=graph", "--steps=500"))["vector"] > 0
    )


def test_sb3_results_prints_a_row_for_each_policy(config: Path, run: Path) -> None:
    output = script("sb3_results.py", "--config", config, "--steps=2000", "--run", run)
    names = [line.split("|")[1].strip() for line in output.splitlines() if line.startswith("| ")]
    assert names[1:] == ["sb3-dqn", "sb3-ppo", "dqn", "adaptive-price", "best-fixed"]


def test_sb3_results_tells_when_an_agent_beats_the_rule(config: Path, tmp_path: Path) -> None:
    flags = ["--preset=booking", "--config", config, "--steps=2000", "--validations=2", "--only=sb3-ppo"]
    output = script("sb3_results.py", *flags, "--train-allot", tmp_path / "run")
    rows = [
        [cell.strip() for cell in line.split("|")] for line in output.splitlines() if line.startswith("| ")
    ]
    after = {row[1]: row[-2] for row in rows}
    log = csv.DictReader((tmp_path / "run/metrics.csv").read_text().splitlines())
    levels = {level["name"]: level for level in json.loads((tmp_path / "run/baselines.json").read_text())}
    beaten = min(float(row["mean_response"]) for row in log) < levels["adaptive-price"]["mean_response"]
    assert re.fullmatch(r"[\d.]+ s" if beaten else "never", after["dqn"])
    assert (after["sb3-ppo"], after["adaptive-price"]) == ("never", "")


def test_the_graph_network_is_scored_beside_the_agent_and_the_rules(config: Path) -> None:
    command = [
        sys.executable,
        "-m",
        "allot_gym.graph_agent",
        f"--config={config}",
        "--steps=1",
        "--episodes=2",
    ]
    names = {line.split("  ")[0] for line in subprocess.check_output(command, text=True).splitlines()}
    assert names >= {"graph PPO", "dqn", "greedy"}


def test_the_manual_runs(
    run: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL))
    small = code.replace("runs/1", run.as_posix()).replace("400_000", "100")
    exec(small, {})
    assert "adaptive-price" in capsys.readouterr().out
