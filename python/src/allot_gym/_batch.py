"""Go environments with the arrays that they read and write."""

import ctypes
import enum
import operator
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from allot_gym._library import AllotError, Records, go, read, release_with
from allot_gym._scenario import Scenario

Observation: TypeAlias = NDArray[np.float32]
Info: TypeAlias = dict[str, Any]
PhaseName: TypeAlias = Literal["training", "validation"]

# The columns of the facts, as in cmd/internal/gym/batch.go.
REWARD, TERMINATED, TRUNCATED, USER, GRAPH, BEHIND, WAIT, RESPONSE = range(8)


class Phase(enum.IntEnum):
    """Go's env.Phase. No two phases share any users."""

    TESTING = 0
    TRAINING = 1
    VALIDATION = 2


def learning_phase(name: PhaseName) -> Phase:
    if name not in ("training", "validation"):
        raise AllotError(f"phase is training or validation, not {name!r}; evaluate plays the testing users")
    return Phase[name.upper()]


def observation_space(scenario: Scenario) -> spaces.Box:
    return spaces.Box(-1, 1, (scenario.inputs,), np.float32)


def refuse_rendering(render_mode: str | None) -> None:
    # A TypeError makes Stable-Baselines3 try again without a mode.
    if render_mode is not None:
        raise TypeError(f"Allot-v0 draws nothing, so render_mode cannot be {render_mode!r}")


def checked_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise AllotError(f"a seed is from 0 to 2**64 - 1, not {seed}")
    return int(seed)


def chosen_episode(options: Info | None, *others: str) -> int | None:
    """Return the episode that a reset's options ask for. Any option but it and ``others`` is refused."""
    known = ("episode", *others)
    for key in options or {}:
        if key not in known:
            raise AllotError(
                f"reset has no option {key!r}, only {' and '.join(known)}; "
                "to change a setting, make another environment with settings="
            )
    episode = (options or {}).get("episode")
    if episode is None:
        return None
    if not isinstance(episode, int | np.integer) or not 0 <= episode < 2**62:
        raise AllotError(f"the option episode is an integer from 0 to 2**62 - 1, not {episode!r}")
    return int(episode)


class Batch:
    """Go keeps pointers into the arrays, so they are never replaced, and are handed out as copies."""

    def __init__(
        self, scenario: Scenario, size: int, phase: Phase, held_out: bool = False, max_steps: int = 0
    ) -> None:
        self.scenario = scenario
        self.actions = np.zeros(size, np.int64)
        self.observations = np.zeros((size, scenario.inputs), np.float32)
        self.masks = np.zeros((size, scenario.actions), np.bool_)
        self.facts = np.zeros((size, scenario._facts), np.float64)
        self.seeded = np.zeros(size, np.bool_)
        self._seeds = [0] * size
        self._buffer, self._length = ctypes.create_string_buffer(4096), ctypes.c_int64()
        pointers = [a.ctypes.data for a in (self.actions, self.observations, self.masks, self.facts)]
        reply = go().allot_batch(scenario._handle, phase, held_out, size, max_steps, *pointers)
        self._handle: int = read(reply)["value"]
        release_with(self, self._handle)
        # The first rows, for a batch of one. A memoryview is quicker than NumPy with single numbers.
        self._action, self._facts = self.actions.data, self.facts[0].data
        self._observation, self._mask = self.observations[0], self.masks[0]

    def start(self, i: int, seed: int, episode: int = 0) -> None:
        read(go().allot_reset(self._handle, i, checked_seed(seed), episode))
        self.seeded[i], self._seeds[i] = True, seed

    def reset(self, i: int, seed: int | None, episode: int | None, random: np.random.Generator) -> None:
        """Start an episode. By default it is a new seed's first, or the old seed's next."""
        if seed is not None:
            self.start(i, seed, episode or 0)
        elif not self.seeded[i]:
            self.start(i, int(random.integers(2**63)), episode or 0)
        elif episode is not None:
            self.start(i, self._seeds[i], episode)
        else:
            read(go().allot_next(self._handle, i))

    def state(self, i: int, name: str) -> Records:
        """Return a copy of a part of environment i's state."""
        if not self.seeded[i]:
            raise ResetNeeded("there is no state yet; call reset first")
        part, dtype = self.scenario._state_parts[name]
        buffer, length = self._buffer, self._length
        read(go().allot_state(self._handle, i, part, buffer, len(buffer), ctypes.byref(length)))
        if length.value > len(buffer):
            self._buffer = ctypes.create_string_buffer(2 * length.value)
            return self.state(i, name)
        return np.frombuffer(bytearray(memoryview(buffer)[: length.value]), dtype)

    def step_one(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        try:
            self._action[0] = action
        except (TypeError, ValueError):
            last = self.scenario.actions - 1
            raise AllotError(f"an action is one integer from 0 to {last}, not {action!r}") from None
        if failure := go().allot_step(self._handle):
            read(failure)
        return self.one()

    def one(self) -> tuple[Observation, float, bool, bool, Info]:
        """Return what the last step or reset left in the first environment."""
        facts: list[Any] = self._facts.tolist()
        reward, terminated, truncated, user, graph, behind, wait, response = facts
        info = {
            "action_mask": self._mask.copy(),
            "user": int(user),
            "graph": int(graph),
            "behind": int(behind),
            "wait": wait,
            "response": response,
        }
        return self._observation.copy(), reward, terminated > 0, truncated > 0, info

    def step_all(self, actions: ArrayLike) -> None:
        given = np.asarray(actions)
        if given.shape != self.actions.shape or given.dtype.kind not in "iu":
            raise AllotError(
                f"actions must be integers of shape {self.actions.shape}, "
                f"not {given.dtype} of shape {given.shape}"
            )
        self.actions[:] = given
        read(go().allot_step(self._handle))

    def infos(self) -> Info:
        facts = self.facts
        return {
            "action_mask": self.masks.copy(),
            "user": facts[:, USER].astype(np.int64),
            "graph": facts[:, GRAPH].astype(np.int64),
            "behind": facts[:, BEHIND].astype(np.int64),
            "wait": facts[:, WAIT].copy(),
            "response": facts[:, RESPONSE].copy(),
        }
