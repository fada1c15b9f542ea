"""A reward and a metric of the user's own."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest

from allot_gym import AllotEnv, AllotError, AllotVectorEnv, Scenario, validate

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
        settings=settings | {"arrivals.rate": 4, "platform.link_speed": 4, "pool.cores": 3},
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
