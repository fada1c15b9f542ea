"""Scores Python policies in the table of allot eval."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from allot_gym._batch import TRUNCATED, Batch, Info, Observation, Phase, checked_seed
from allot_gym._library import ask
from allot_gym._scenario import PathNames, Scenario, paths

Policy: TypeAlias = Callable[[Observation, Info], Any]
"""Takes an observation and its info, and returns an action."""


@dataclass(frozen=True)
class Report:
    """What allot eval prints: with --json, as it is, and with --markdown."""

    data: dict[str, Any]
    text: str = field(repr=False)
    markdown: str = field(repr=False)

    def __getitem__(self, name: str) -> dict[str, Any]:
        """Return a policy's row."""
        rows: dict[str, dict[str, Any]] = {row["name"]: row for row in self.data["policies"]}
        return rows[name]

    def __str__(self) -> str:
        return self.text


def evaluate(
    scenario: Scenario,
    policies: Mapping[str, Policy],
    *,
    runs: PathNames | None = None,
    baselines: str | Sequence[str] | None = None,
    episodes: int = 100,
    seed: int = 1,
    batched: bool = False,
) -> Report:
    """Score named policies on the users that ``allot eval --seed SEED --episodes EPISODES`` draws.

    Beside them stand ``runs``, which are run folders or checkpoints, and ``baselines``, all by default.
    A policy plays one episode after another, and ``info["user"]`` is 0 when a new one begins. With
    ``batched`` it plays all at once: it is given a row for each episode, and returns as many actions.
    """
    if not isinstance(scenario, Scenario):
        raise TypeError("evaluate takes a Scenario first; an environment's is env.unwrapped.scenario")
    if not isinstance(policies, Mapping):
        raise TypeError('policies need names, as in {"mine": policy}')
    recordings: list[dict[str, Any]] = [{"name": name} for name in policies]
    comparison = {
        "policies": recordings,
        "runs": paths(runs),
        "baselines": [baselines] if isinstance(baselines, str) else baselines,
        "seed": checked_seed(seed),
        "episodes": episodes,
    }
    rehearsal = ask(scenario=scenario._handle, rehearse=comparison)
    play = _play_together if batched else _play_in_turn
    for recording, policy in zip(recordings, policies.values(), strict=True):
        recording["actions"] = play(scenario, policy, seed, rehearsal["episodes"], held_out=False)
        if rehearsal["held_out"]:
            recording["heldOut"] = play(scenario, policy, seed, rehearsal["episodes"], held_out=True)
    return Report(**ask(scenario=scenario._handle, score=comparison))


def _play_in_turn(
    scenario: Scenario, policy: Policy, seed: int, episodes: int, held_out: bool
) -> list[list[int]]:
    batch = Batch(scenario, 1, Phase.TESTING, held_out)
    actions: list[list[int]] = [[] for _ in range(episodes)]
    for episode, taken in enumerate(actions):
        batch.start(0, seed, episode)
        observation, _, _, over, info = batch.one()
        while not over:
            observation, _, _, over, info = batch.step_one(policy(observation, info))
            taken.append(batch.actions.item())
    return actions


def _play_together(
    scenario: Scenario, policy: Policy, seed: int, episodes: int, held_out: bool
) -> list[list[int]]:
    batch = Batch(scenario, episodes, Phase.TESTING, held_out)
    for episode in range(episodes):
        batch.start(episode, seed, episode)
    steps = []
    while not batch.facts[0, TRUNCATED]:  # all testing episodes are of one length
        batch.step_all(policy(batch.observations.copy(), batch.infos()))
        steps.append(batch.actions.copy())
    actions: list[list[int]] = np.stack(steps, axis=1).tolist()
    return actions
