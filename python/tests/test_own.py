"""A reward and a metric of the user's own."""

import csv
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from allot_gym import AllotEnv, AllotError, AllotVectorEnv, Scenario, evaluate, validate
from conftest import allot

LONE = {"name": "lone", "tasks": [{"id": "only", "work": 1, "pin": "device"}]}
PAIR = {
    "name": "pair",
    "tasks": [{"id": "a", "work": 4, "input": 1}, {"id": "b", "work": 4, "output": 1}],
    "edges": [{"from": "a", "to": "b", "data": 1}],
}


def test_minus_the_cost_adds_up_as_the_built_in_reward_and_comes_at_once(config: Path) -> None:
    settings = {
        "objective": {"energy_weight": 0.5, "deadline_factor": 2, "miss_weight": 3},
        "runtime_noise": 0.2,
    }
    scenario = Scenario(preset="tasks", config=config, graphs=[PAIR], settings=settings)
    own, plain = AllotVectorEnv(3, scenario, reward=lambda users: -users["cost"]), AllotVectorEnv(3, scenario)
    own.reset(seed=0)
    plain.reset(seed=0)
    # The built-in reward has a user's bound from its arrival, which is a step sooner.
    ours, theirs = [], []
    for actions in np.random.default_rng(0).integers(2, size=(40, 3)):
        ours.append(own.step(actions)[1])
        theirs.append(plain.step(actions)[1])
    assert np.sum(ours, axis=0) == pytest.approx(np.sum(theirs, axis=0))
    assert np.all(np.array(ours)[0] < 0)  # long before that user ends


@pytest.mark.parametrize("decide", ["head", "arrival", "tasks"])
def test_an_episodes_rewards_add_up_to_its_users_values(config: Path, decide: str) -> None:
    settings = {
        "queue.decide": decide,
        "runtime_noise": 0.3,
        "episode.warmup": 0,
        "train.validation_episodes": 1,
    }
    scenario = Scenario(
        config=config,
        graphs=[LONE, PAIR],
        settings=settings | {"arrivals.rate": 2, "platform.link_speed": 4, "pool.cores": 3},
    )

    def total(reward: Any, seed: int) -> float:
        env = AllotEnv(scenario, phase="validation", reward=reward)
        env.reset(seed=seed)
        steps = [env.step(1)]
        while not any(steps[-1][2:4]):
            steps.append(env.step(1))
        return sum(step[1] for step in steps)

    assert [total(lambda users: np.ones(len(users)), seed) for seed in range(10)] == [20] * 10
    means = validate(scenario, lambda *_: 1)
    assert means["mean_wait"] > 0
    for column in ("response", "wait"):
        assert total(lambda users, c=column: users[c], 0) / 20 == pytest.approx(means[f"mean_{column}"])


@pytest.mark.parametrize(
    ("reward", "cause"),
    [
        (lambda users: users["cost"].sum(), "a number for each user"),
        (lambda users: users["deadline"], "finite"),
    ],
)
def test_a_bad_reward_is_named(scenario: Scenario, reward: Any, cause: str) -> None:
    env = AllotEnv(scenario, reward=reward)
    env.reset(seed=0)
    with pytest.raises(AllotError, match=cause):
        env.step(0)


def quality(users: Any) -> Any:
    return 1 - users["response"]  # of either sign, and the greatest is the best


def test_a_metric_is_in_every_row_and_can_be_compared(config: Path) -> None:
    scenario, metrics = Scenario(config=config, settings={"holdout": 0.3}), {"QoE": quality}
    report = evaluate(scenario, {"mine": lambda *_: 0}, baselines="fixed:2,3", episodes=9, metrics=metrics)
    for row in report.data["policies"] + report.data["holdout"]["policies"]:
        assert row["own_metrics"]["QoE"]["mean"] == pytest.approx(1 - row["mean_response"])
        assert row["own_metrics"]["QoE"]["ci95"] == pytest.approx(1 - np.array(row["ci95"][::-1]))
    means = report.episodes("fixed:2,3", held_out=True)
    assert means["QoE"] == pytest.approx(1 - means["response"])
    verdicts = [report.compare("mine", "fixed:2,3", metric).verdict for metric in ("response", "QoE")]
    assert verdicts in (["better", "higher"], ["worse", "lower"])
    assert report.text.splitlines()[2].endswith("QoE")
    with pytest.raises(AllotError, match="not 'cost'"):
        evaluate(scenario, {}, metrics={"cost": quality})


def test_a_saved_metric_reaches_the_tables_and_figures_of_runs_and_rules(run: Path, tmp_path: Path) -> None:
    scenario, score, figure = Scenario(run=run), tmp_path / "score.json", tmp_path / "figure.csv"
    picture = figure.with_suffix(".svg")
    evaluate(
        scenario, {"mine": lambda *_: 0}, runs=run, baselines="fixed:2,3", metrics={"QoE": quality}
    ).save(score)
    arguments = [run, score, "--policy=fixed:2,3", "--policy=fixed:1,2"]
    rows = json.loads(allot("eval", *arguments, "--json"))["policies"]
    expected = {row["name"]: pytest.approx(1 - row["mean_response"]) for row in rows[:3]}
    assert {
        row["name"]: row["own_metrics"]["QoE"]["mean"] for row in rows if "own_metrics" in row
    } == expected
    allot("plot", *arguments, "--kind=compare", "--metric=own:QoE", "--out", figure, "--out", picture)
    assert ">QoE<" in picture.read_text()  # without a unit of time
    assert {
        p["policy"]: float(p["value"]) for p in csv.DictReader(figure.read_text().splitlines())
    } == expected
    last = [
        line.split(" & ")[-1].strip(" \\")
        for line in allot("eval", *arguments, "--latex").splitlines()
        if " & " in line
    ]
    assert (last[0], float(last[2]), last[4]) == (
        "QoE",
        pytest.approx(1 - rows[1]["mean_response"], abs=0.01),
        "-",
    )
    with pytest.raises(subprocess.CalledProcessError):
        allot("plot", *arguments, "--kind=compare", "--metric=own:qoe", "--out", figure)
