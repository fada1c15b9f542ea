"""Go environments with the arrays that they read and write."""

import ctypes
import enum
import json
import operator
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from allot_gym._library import AllotError, Records, go, read, release_with
from allot_gym._observation import Layout, Observation, ObservationName
from allot_gym._outcomes import OfUsers, values_of
from allot_gym._scenario import Scenario

Info: TypeAlias = dict[str, Any]
PhaseName: TypeAlias = Literal["training", "validation"]

# As in cmd/internal/gym/batch.go: the columns of the facts, and the part of a state for an own reward.
REWARD, TERMINATED, TRUNCATED, INFO = range(4)
_CREDITS = -1


class Phase(enum.IntEnum):
    """Go's env.Phase. No two phases share any users."""

    TESTING = 0
    TRAINING = 1
    VALIDATION = 2


def learning_phase(name: PhaseName) -> Phase:
    if name not in ("training", "validation"):
        raise AllotError(f"phase is training or validation, not {name!r}; evaluate plays the testing users")
    return Phase[name.upper()]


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
        self,
        scenario: Scenario,
        size: int,
        phase: Phase,
        observation: ObservationName,
        *,
        reward: OfUsers | None = None,
        held_out: bool = False,
        scoring: bool = False,
        max_steps: int = 0,
    ) -> None:
        if reward is not None and not callable(reward):
            raise TypeError(f"reward must be a function of users' outcomes, not {reward!r}")
        self.scenario, self.layout, self._reward = scenario, Layout(scenario, observation), reward
        self._credit = np.dtype([("queue", "i8"), ("sign", "i8"), ("user", scenario._outcome)])
        self.actions = np.zeros(size, np.int64)
        self.observations = np.zeros((size, self.layout.width), np.float32)
        self.masks = np.zeros((size, scenario.actions), np.bool_)
        self.facts = np.zeros((size, scenario._facts), np.float64)
        self.seeded = np.zeros(size, np.bool_)
        self._seeds = [0] * size
        self._buffer, self._length = ctypes.create_string_buffer(4096), ctypes.c_int64()
        pointers = [a.ctypes.data for a in (self.actions, self.observations, self.masks, self.facts)]
        options = {
            "phase": phase,
            "heldOut": held_out,
            "scoring": scoring,
            "maxSteps": int(max_steps),
            "graphView": self.layout.graph_view,
            "ownReward": reward is not None,
        }
        reply = go().allot_batch(
            scenario._handle, json.dumps(options).encode(), size, self.layout.width, *pointers
        )
        self._handle: int = read(reply)["value"]
        release_with(self, self._handle)
        # The first rows, for a batch of one. A memoryview is quicker than NumPy with single numbers.
        self._action, self._facts = self.actions.data, self.facts[0].data
        self._observation, self._mask = self.observations[0], self.masks[0]
        self._ints = tuple(enumerate(scenario._info["ints"], INFO))
        self._floats = tuple(enumerate(scenario._info["floats"], INFO + len(self._ints)))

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
        if name not in self.scenario._state_parts:
            parts = ", ".join(
                part for part in self.scenario._state_parts if part not in ("clock", "all_options")
            )
            raise AllotError(
                f"with queue.decide {self.scenario.model} a state has no {name}, only now, {parts}"
            )
        return self._read(i, *self.scenario._state_parts[name])

    def _read(self, i: int, part: int, dtype: np.dtype[Any]) -> Records:
        buffer, length = self._buffer, self._length
        read(go().allot_state(self._handle, i, part, buffer, len(buffer), ctypes.byref(length)))
        if length.value > len(buffer):
            self._buffer = ctypes.create_string_buffer(2 * length.value)
            return self._read(i, part, dtype)
        return np.frombuffer(bytearray(memoryview(buffer)[: length.value]), dtype)

    def step_one(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        try:
            self._action[0] = action
        except (TypeError, ValueError):
            last = self.scenario.actions - 1
            raise AllotError(f"an action is one integer from 0 to {last}, not {action!r}") from None
        self._step()
        return self.one()

    def _step(self) -> None:
        if failure := go().allot_step(self._handle):
            read(failure)
        if self._reward is not None:
            credits = self._read(0, _CREDITS, self._credit)
            values = values_of(self._reward, credits["user"], "the reward") if len(credits) else 0
            self.facts[:, REWARD] = np.bincount(credits["queue"], credits["sign"] * values, len(self.facts))

    def one(self) -> tuple[Observation, float, bool, bool, Info]:
        """Return what the last step or reset left in the first environment."""
        facts: list[Any] = self._facts.tolist()
        info: Info = {"action_mask": self._mask.copy()}
        for column, key in self._ints:
            info[key] = int(facts[column])
        for column, key in self._floats:
            info[key] = facts[column]
        return (
            self.layout.read(self._observation),
            facts[REWARD],
            facts[TERMINATED] > 0,
            facts[TRUNCATED] > 0,
            info,
        )

    def step_all(self, actions: ArrayLike, rows: NDArray[np.intp] | slice = slice(None)) -> None:
        given, shape = np.asarray(actions), self.actions[rows].shape
        if given.shape != shape or given.dtype.kind not in "iu":
            raise AllotError(
                f"actions must be integers of shape {shape}, not {given.dtype} of shape {given.shape}"
            )
        self.actions[rows] = given
        self._step()

    def ended(self) -> NDArray[np.bool_]:
        ended: NDArray[np.bool_] = self.facts[:, TERMINATED] + self.facts[:, TRUNCATED] > 0
        return ended

    def observed(self, rows: NDArray[np.intp] | slice = slice(None)) -> Observation:
        return self.layout.read(self.observations[rows])

    def infos(self, rows: NDArray[np.intp] | slice = slice(None)) -> Info:
        facts = self.facts[rows]
        infos: Info = {"action_mask": self.masks[rows].copy()}
        for column, key in self._ints:
            infos[key] = facts[:, column].astype(np.int64)
        for column, key in self._floats:
            infos[key] = facts[:, column].copy()
        return infos
