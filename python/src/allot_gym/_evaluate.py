"""Scores Python policies in the table of allot eval."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from allot_gym._batch import Batch, Info, Phase, checked_seed
from allot_gym._library import AllotError, ask, release
from allot_gym._observation import Observation, ObservationName
from allot_gym._outcomes import OfUsers, check_metrics, episode_means
from allot_gym._report import Report
from allot_gym._scenario import PathName, PathNames, Scenario, paths
from allot_gym._state import State

Policy: TypeAlias = Callable[[Observation, Info], Any]
"""Takes an observation and its info, and returns an action."""


def evaluate(
    scenario: Scenario,
    policies: Mapping[str, Policy],
    *,
    runs: PathNames | None = None,
    baselines: str | Sequence[str] | None = None,
    episodes: int | None = None,
    seed: int = 1,
    metrics: Mapping[str, OfUsers] | None = None,
    observation: ObservationName = "flat",
    batched: bool = False,
    with_state: bool = False,
    keep_users: bool = False,
) -> Report:
    """Score named policies on the users that ``allot eval --seed SEED --episodes EPISODES`` draws.

    Beside them stand ``runs``, which are run folders or checkpoints, and ``baselines``, or the usual ones.
    A policy plays one episode after another. With ``batched`` it plays all at once: it is given a row
    for each episode that has not ended, and returns as many actions. ``info["episode"]`` tells which.
    ``with_state`` puts the ``State`` in ``info["state"]``, and ``keep_users`` is for ``Report.users``.
    ``metrics`` are named functions of the users' outcomes, whose means every row then has.
    """
    if not isinstance(scenario, Scenario):
        raise TypeError("evaluate takes a Scenario first; an environment's is env.unwrapped.scenario")
    if not isinstance(policies, Mapping):
        raise TypeError('policies need names, as in {"mine": policy}')
    metrics = check_metrics(metrics)
    recordings: list[dict[str, Any]] = [{"name": name} for name in policies]
    comparison = {
        "policies": recordings,
        "runs": paths(runs),
        "baselines": [baselines] if isinstance(baselines, str) else baselines,
        "seed": checked_seed(seed),
        "episodes": scenario._episodes if episodes is None else episodes,
        "keepUsers": keep_users or bool(metrics),
    }
    rehearsal = ask(scenario=scenario._handle, rehearse=comparison)
    player = _Player(scenario, observation, batched, with_state)
    for recording, policy in zip(recordings, policies.values(), strict=True):
        for part in ["actions", "heldOut"] if rehearsal["held_out"] else ["actions"]:
            recording[part] = player.play(
                policy, Phase.TESTING, seed, rehearsal["episodes"], part == "heldOut"
            )
    scored = ask(scenario=scenario._handle, score=comparison)
    try:
        own = episode_means(metrics, scored["users"], rehearsal["episodes"])
        forms = ask(scored=scored["handle"], own=own)
    finally:
        release(scored["handle"])
    forms["_details"] |= {"users": scored["users"] if keep_users else None, "own": own}
    return Report(**forms)


def validate(
    scenario: Scenario,
    policy: Policy,
    *,
    curve: PathName | None = None,
    step: int | None = None,
    observation: ObservationName = "flat",
    batched: bool = False,
    with_state: bool = False,
) -> dict[str, float]:
    """Return a policy's mean_response, mean_wait and mean_cost on the users that allot train validates on.

    They are not those of ``evaluate``, so weights and settings may be chosen by them.
    With ``curve``, they are also added to that CSV file as the row of a training ``step``.
    """
    if curve is not None and not isinstance(step, int | np.integer):
        raise TypeError(f"a row of a curve needs its step, as an integer and not {step!r}")
    player = _Player(scenario, observation, batched, with_state)
    actions = player.play(policy, Phase.VALIDATION, 0, scenario._validation_episodes)
    means: dict[str, float] = ask(scenario=scenario._handle, validate={"actions": actions})
    if curve is not None:
        _append(Path(curve), {"step": step, **means})
    return means


def _append(path: Path, row: Mapping[str, object]) -> None:
    header = ",".join(row) + "\n"
    with path.open("a+") as file:
        file.seek(0)
        first = file.readline()
        if first not in ("", header):
            raise AllotError(f"{path} is not a curve that validate wrote, so nothing is added to it")
        file.write(("" if first else header) + ",".join(map(str, row.values())) + "\n")


@dataclass(frozen=True)
class _Player:
    """Records a policy's actions, which Go then replays to score them."""

    scenario: Scenario
    observation: ObservationName
    batched: bool
    with_state: bool

    def play(
        self, policy: Policy, phase: Phase, seed: int, episodes: int, held_out: bool = False
    ) -> list[list[int]]:
        size = episodes if self.batched else 1
        batch = Batch(self.scenario, size, phase, self.observation, held_out=held_out, scoring=True)
        if self.batched:
            return self._together(batch, policy, seed)
        return [self._alone(batch, policy, seed, episode) for episode in range(episodes)]

    def _alone(self, batch: Batch, policy: Policy, seed: int, episode: int) -> list[int]:
        actions = []
        more = {"episode": episode} | ({"state": State(batch, 0)} if self.with_state else {})
        batch.start(0, seed, episode)
        observation, _, terminated, truncated, info = batch.one()
        while not (terminated or truncated):
            observation, _, terminated, truncated, info = batch.step_one(policy(observation, info | more))
            actions.append(batch.actions.item())
        return actions

    def _together(self, batch: Batch, policy: Policy, seed: int) -> list[list[int]]:
        states = [State(batch, episode) for episode in range(len(batch.actions))]
        for episode in range(len(states)):
            batch.start(episode, seed, episode)
        steps, lengths = [], np.zeros(len(states), np.int64)
        while len(running := np.flatnonzero(~batch.ended())):
            infos = batch.infos(running) | {"episode": running.copy()}
            if self.with_state:
                infos["state"] = tuple(states[episode] for episode in running)
            batch.step_all(policy(batch.observed(running), infos), running)
            steps.append(batch.actions.copy())
            lengths[running] += 1
        actions = np.reshape(steps, (len(steps), len(states)))
        return [actions[:length, episode].tolist() for episode, length in enumerate(lengths)]
