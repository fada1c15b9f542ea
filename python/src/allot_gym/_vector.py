"""The vector environment."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from allot_gym import _batch
from allot_gym._batch import Batch, Info, PhaseName
from allot_gym._library import AllotError
from allot_gym._observation import Observation, ObservationName, row_of
from allot_gym._outcomes import OfUsers
from allot_gym._scenario import Scenario, choose
from allot_gym._state import State


class AllotVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Many queues that step in one call, and give what a ``SyncVectorEnv`` of ``AllotEnv`` gives.

    By default the step after an episode's last ignores that queue's action and starts its next episode.
    """

    def __init__(
        self,
        num_envs: int = 1,
        scenario: Scenario | None = None,
        *,
        phase: PhaseName = "training",
        observation: ObservationName = "flat",
        reward: OfUsers | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        _batch.refuse_rendering(render_mode)
        if num_envs < 1:
            raise AllotError(f"num_envs must be at least 1, not {num_envs}")
        if max_episode_steps == -1:  # as in gymnasium.make
            max_episode_steps = None
        if max_episode_steps is not None and not 1 <= operator.index(max_episode_steps) < 2**63:
            raise AllotError(f"max_episode_steps must be from 1 to 2**63 - 1, not {max_episode_steps}")
        self.max_episode_steps = max_episode_steps
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {"render_modes": [], "autoreset_mode": self.autoreset_mode}
        self.num_envs = num_envs
        self.phase = phase
        self.scenario = choose(scenario, keywords)
        self._keywords: dict[str, Any] = {
            "phase": phase,
            "observation": observation,
            "reward": reward,
            "autoreset_mode": autoreset_mode,
            "max_episode_steps": max_episode_steps,
        }
        batch = Batch(
            self.scenario,
            num_envs,
            _batch.learning_phase(phase),
            observation,
            reward=reward,
            max_steps=max_episode_steps or 0,
        )
        self._batch: Batch | None = batch
        self.single_observation_space = batch.layout.space
        self.single_action_space = spaces.Discrete(self.scenario.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._everyone = np.ones(num_envs, np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Reset all queues, or those in ``options["reset_mask"]``. Queue i takes ``seed + i``.

        ``options["episode"]`` is the episode that they start.
        """
        batch, episode = self._open(), _batch.chosen_episode(options, "reset_mask")
        seeds: Sequence[int | None]
        if seed is None:
            seeds = [None] * self.num_envs
        elif isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seeds = range(int(seed), int(seed) + self.num_envs)
        else:
            seeds = seed
        chosen = np.asarray((options or {}).get("reset_mask", self._everyone), np.bool_)
        if len(seeds) != self.num_envs or chosen.shape != (self.num_envs,):
            raise AllotError(f"a list of seeds or a reset_mask must have {self.num_envs} items")
        for i in np.flatnonzero(chosen).tolist():
            batch.reset(i, seeds[i], episode, self.np_random)
        return batch.observed(), self._infos(batch, chosen)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]:
        batch = self._started()
        if self.autoreset_mode is AutoresetMode.DISABLED and batch.ended().any():
            raise ResetNeeded('an episode has ended; reset its queue with options={"reset_mask": ...}')
        batch.step_all(actions)
        rewards = batch.facts[:, _batch.REWARD].copy()
        terminated, truncated = batch.facts[:, _batch.TERMINATED] > 0, batch.facts[:, _batch.TRUNCATED] > 0
        finals = self._restart(batch) if self.autoreset_mode is AutoresetMode.SAME_STEP else {}
        return batch.observed(), rewards, terminated, truncated, self._infos(batch, self._everyone) | finals

    def _restart(self, batch: Batch) -> Info:
        """Reset the queues whose episodes have ended, and return the infos that tell how they did."""
        ended = batch.ended()
        if not ended.any():
            return {}
        observations, last = batch.observed(), np.full(self.num_envs, None, object)
        info = self._infos(batch, ended)
        for i in np.flatnonzero(ended).tolist():
            last[i] = row_of(observations, i)
            batch.reset(i, None, None, self.np_random)
        return {"final_obs": last, "_final_obs": ended, "final_info": info, "_final_info": ended.copy()}

    def action_masks(self) -> NDArray[np.bool_]:
        """Give each queue's mask, as ``AllotEnv.action_masks`` does."""
        return self._started().masks.copy()

    @property
    def states(self) -> tuple[State, ...]:
        """All that a Go policy sees of each queue."""
        return tuple(State(self._open(), i) for i in range(self.num_envs))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return for each queue what ``AllotEnv`` has under that name, as a ``SyncVectorEnv`` does."""
        if name == "action_masks":
            return tuple(self.action_masks(*args, **kwargs))
        if name == "state":
            return self.states
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("scenario", "phase", "render_mode", "spec"):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(
            f'the queues of an AllotVectorEnv have no {name!r}; with vectorization_mode="sync" '
            "each is an environment of its own"
        )

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def close_extras(self, **kwargs: Any) -> None:
        self._batch = None

    def _infos(self, batch: Batch, present: NDArray[np.bool_]) -> Info:
        infos = batch.infos()
        if present is not self._everyone:
            for column in infos.values():
                column[~present] = 0
        return infos | {f"_{key}": present.copy() for key in infos}

    def _open(self) -> Batch:
        if self._batch is None:
            raise ClosedEnvironmentError("the environment is closed")
        return self._batch

    def _started(self) -> Batch:
        batch = self._open()
        if not batch.seeded.all():
            raise ResetNeeded("no episode is running; call reset first")
        return batch

    def __reduce__(self) -> tuple[Any, ...]:
        fresh = functools.partial(type(self), self.num_envs, self.scenario, **self._keywords)
        return fresh, (), {"spec": self.spec}
