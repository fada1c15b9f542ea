"""The walk-through of docs/study.md, at a small size."""

import csv
import os
import re
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs/study.md"

SMALLER = {
    "users: 200, warmup: 20": "users: 10, warmup: 0",
    "validations: 10, validation_episodes: 10": "validations: 2, validation_episodes: 2",
    "[10, 20, 30]": "[5, 30]",
    "[planned-price, lookahead-price, peft, greedy]": "[peft, greedy]",
    '"planned-price", "lookahead-price", ': "",
    "seeds: 3": "seeds: 2",
    "steps: 60000": "steps: 2048",
}
POLICIES, SIZES = ["allot", "Graph PPO", "peft", "greedy"], ["5", "30"]


def read_csv(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_walk_through_ends_with_the_python_agent_in_all_tables_and_figures(tmp_path: Path) -> None:
    code = "\n".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL))
    for large, small in SMALLER.items():
        assert code.count(large) == 1
        code = code.replace(large, small)
    subprocess.run(["sh", "-ec", code], cwd=tmp_path, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})

    for name in ("response", "qoe"):
        lines = (tmp_path / f"{name}.tex").read_text().splitlines()
        header, *rows = [line.removesuffix(r" \\").split(" & ") for line in lines if " & " in line]
        assert header[1:] == [f"Tasks = {size}" for size in SIZES]
        assert [row[0] for row in rows[:4]] == [*POLICIES[:2], "PEFT", "HEFT"]
        in_table = [float(re.findall(r"[\d.]+", cell)[0]) for row in rows[:4] for cell in row[1:]]
        points = read_csv(tmp_path / f"{name}.csv")
        assert [tuple(point.values())[:2] for point in points] == [(p, s) for p in POLICIES for s in SIZES]
        assert [float(point["value"]) for point in points] == pytest.approx(in_table, rel=1e-3)

    curves = [point for point in read_csv(tmp_path / "curves.csv") if point["step"]]
    for agent in POLICIES[:2]:
        points = [point for point in curves if point["group"] == agent]
        assert len({point["name"] for point in points if point["step"] == "2048"}) == 2
        assert len(points) >= 4
        assert all(float(point["response"]) > 0 for point in points)
    for name in ("response", "curves"):
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")
