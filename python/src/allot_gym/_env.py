"""The single environment."""

import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from numpy.typing import NDArray

from allot_gym import _batch
from allot_gym._batch import Batch, Info, PhaseName
from allot_gym._observation import Observation, ObservationName
from allot_gym._outcomes import OfUsers
from allot_gym._scenario import Scenario, choose
from allot_gym._state import State


class AllotEnv(gymnasium.Env[Observation, np.int64]):
    """One queue. A step gives a grant to one user or, in the task model, a place to one task.

    It takes a ``Scenario``, or the keywords of one. A copy or a pickle is a fresh environment of
    the same scenario, which needs a reset.
    """

    metadata = {"render_modes": []}  # noqa: RUF012 (Gymnasium declares it so)

    def __init__(
        self,
        scenario: Scenario | None = None,
        *,
        phase: PhaseName = "training",
        observation: ObservationName = "flat",
        reward: OfUsers | None = None,
        render_mode: None = None,
        **keywords: Any,
    ) -> None:
        _batch.refuse_rendering(render_mode)
        self.metadata = dict(self.metadata)  # Gymnasium's vectors write their autoreset mode into it
        self.phase = phase
        self._keywords: dict[str, Any] = {"phase": phase, "observation": observation, "reward": reward}
        self.scenario = choose(scenario, keywords)
        batch = Batch(self.scenario, 1, _batch.learning_phase(phase), observation, reward=reward)
        self._batch: Batch | None = batch
        self.observation_space = batch.layout.space
        self.action_space = gymnasium.spaces.Discrete(self.scenario.actions)
        self._running = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Start a seed's first episode or, without a seed, the next one.

        ``options={"episode": n}`` starts episode n instead. There is no other option.
        """
        batch, episode = self._open(), _batch.chosen_episode(options)
        super().reset(seed=seed)
        batch.reset(0, seed, episode, self.np_random)
        self._running = True
        observation, *_, info = batch.one()
        return observation, info

    def step(self, action: int | np.integer[Any]) -> tuple[Observation, float, bool, bool, Info]:
        batch = self._open()
        if not self._running:
            raise ResetNeeded("no episode is running; call reset first")
        result = batch.step_one(action)
        self._running = not (result[2] or result[3])
        return result

    def action_masks(self) -> NDArray[np.bool_]:
        """Mark the grants worth giving, or the places that the task may take."""
        batch = self._open()
        if not batch.seeded[0]:
            raise ResetNeeded("there is nothing to decide yet; call reset first")
        mask: NDArray[np.bool_] = batch.masks[0].copy()
        return mask

    @property
    def state(self) -> State:
        """All that a Go policy sees."""
        return State(self._open(), 0)

    def close(self) -> None:
        self._batch = None

    def _open(self) -> Batch:
        if self._batch is None:
            raise ClosedEnvironmentError("the environment is closed")
        return self._batch

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), self.scenario, **self._keywords), (), {"spec": self.spec}
