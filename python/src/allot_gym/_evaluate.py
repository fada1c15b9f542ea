"""Scores Python policies in the table of allot eval."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from allot_gym._batch import TRUNCATED, Batch, Info, Observation, Phase, checked_seed
from allot_gym._library import ask
from allot_gym._report import Report
from allot_gym._scenario import PathNames, Scenario, paths
from allot_gym._state import State

Policy: TypeAlias = Callable[[Observation, Info], Any]
"""Takes an observation and its info, and returns an action."""


def evaluate(
    scenario: Scenario,
    policies: Mapping[str, Policy],
    *,
    runs: PathNames | None = None,
    baselines: str | Sequence[str] | None = None,
    episodes: int = 100,
    seed: int = 1,
    batched: bool = False,
    with_state: bool = False,
    keep_users: bool = False,
) -> Report:
    """Score named policies on the users that ``allot eval --seed SEED --episodes EPISODES`` draws.

    Beside them stand ``runs``, which are run folders or checkpoints, and ``baselines``, or the usual ones.
    A policy plays one episode after another, and ``info["user"]`` is 0 when a new one begins. With
    ``batched`` it plays all at once: it is given a row for each episode, and returns as many actions.
    ``with_state`` puts the ``State`` in ``info["state"]``, and ``keep_users`` is for ``Report.users``.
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
        "keepUsers": keep_users,
    }
    rehearsal = ask(scenario=scenario._handle, rehearse=comparison)
    play = _play_together if batched else _play_in_turn
    for recording, policy in zip(recordings, policies.values(), strict=True):
        for part in ["actions", "heldOut"] if rehearsal["held_out"] else ["actions"]:
            batch = Batch(scenario, rehearsal["episodes"] if batched else 1, Phase.TESTING, part == "heldOut")
            player = _shown_state(policy, batch, batched) if with_state else policy
            recording[part] = play(batch, player, seed, rehearsal["episodes"])
    return Report(**ask(scenario=scenario._handle, score=comparison))


def _shown_state(policy: Policy, batch: Batch, batched: bool) -> Policy:
    states = tuple(State(batch, i) for i in range(len(batch.actions)))
    return lambda observation, info: policy(observation, info | {"state": states if batched else states[0]})


def _play_in_turn(batch: Batch, policy: Policy, seed: int, episodes: int) -> list[list[int]]:
    actions: list[list[int]] = [[] for _ in range(episodes)]
    for episode, taken in enumerate(actions):
        batch.start(0, seed, episode)
        observation, _, _, over, info = batch.one()
        while not over:
            observation, _, _, over, info = batch.step_one(policy(observation, info))
            taken.append(batch.actions.item())
    return actions


def _play_together(batch: Batch, policy: Policy, seed: int, episodes: int) -> list[list[int]]:
    for episode in range(episodes):
        batch.start(episode, seed, episode)
    steps = []
    while not batch.facts[0, TRUNCATED]:  # all testing episodes are of one length
        batch.step_all(policy(batch.observations.copy(), batch.infos()))
        steps.append(batch.actions.copy())
    actions: list[list[int]] = np.stack(steps, axis=1).tolist()
    return actions
