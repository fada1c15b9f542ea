"""Many queues at once for Stable-Baselines3, which only this module needs."""

import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from allot_gym._batch import Info, chosen_episode
from allot_gym._library import AllotError
from allot_gym._observation import Observation, row_of
from allot_gym._scenario import Scenario
from allot_gym._vector import AllotVectorEnv

__all__ = ["AllotVecEnv"]


class AllotVecEnv(VecEnv):
    """An ``AllotVectorEnv``, whose arguments it takes, with the results of a ``DummyVecEnv``.

    So a queue is reset in the step that ends its episode, and the last observation is in the info.
    """

    def __init__(self, num_envs: int = 1, scenario: Scenario | None = None, **keywords: Any) -> None:
        if AutoresetMode(keywords.pop("autoreset_mode", AutoresetMode.SAME_STEP)) != AutoresetMode.SAME_STEP:
            raise AllotError(
                "Stable-Baselines3 resets in the step that ends an episode; leave autoreset_mode out"
            )
        self._envs = AllotVectorEnv(num_envs, scenario, **keywords)
        self.scenario = self._envs.scenario
        super().__init__(num_envs, self._envs.single_observation_space, self._envs.single_action_space)

    def reset(self) -> Observation:
        episodes = [chosen_episode(options) for options in self._options]
        for episode in set(episodes):
            observations = self._reset(np.array([e == episode for e in episodes]), episode, self._seeds)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, columns = self._envs.step(self._actions)
        infos, dones = _rows(columns), terminated | truncated
        for info, cut_off in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            info["TimeLimit.truncated"] = cut_off
        if dones.any():
            for i in np.flatnonzero(dones).tolist():
                infos[i]["terminal_observation"] = row_of(observations, i)
            observations = self._reset(dones)
        return observations, rewards.astype(np.float32), dones, infos

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "action_masks":  # a method is got, and not called: MaskablePPO looks before a reset
            return [functools.partial(self._mask, i) for i in self._get_indices(indices)]
        return self.env_method(attr_name, indices=indices)

    def _mask(self, i: int) -> Any:
        return self._envs.action_masks()[i]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"the queues of an AllotVecEnv have no {attr_name!r} that can be set")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        results = self._envs.call(method_name, *args, **kwargs)
        return [results[i] for i in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _reset(
        self, mask: NDArray[np.bool_], episode: int | None = None, seeds: list[int | None] | None = None
    ) -> Observation:
        observations, columns = self._envs.reset(seed=seeds, options={"reset_mask": mask, "episode": episode})
        infos = _rows(columns)
        for i in np.flatnonzero(mask):
            self.reset_infos[i] = infos[i]
        return observations


def _rows(columns: Info) -> list[Info]:
    """Turn Gymnasium's dictionary of arrays into a dictionary for each queue."""
    keys = [key for key in columns if not key.startswith("_")]
    values = [columns[key].tolist() if columns[key].ndim == 1 else columns[key] for key in keys]
    return [dict(zip(keys, row, strict=True)) for row in zip(*values, strict=True)]
