"""Scenarios and their graphs."""

import functools
import json
import operator
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from allot_gym._library import AllotError, ask, release_with

PathName: TypeAlias = str | os.PathLike[str]
PathNames: TypeAlias = PathName | Sequence[PathName]


@dataclass(frozen=True, eq=False)
class Graph:
    """One application and its table, as read-only arrays in the units of its file."""

    name: str
    task_ids: tuple[str, ...]
    tasks: NDArray[np.float64]
    """(tasks, 5): work, input, output, pinned to the device, pinned to the edge."""
    edge_index: NDArray[np.int64]
    """(2, edges): the rows in ``tasks`` that each edge goes from and to."""
    edge_data: NDArray[np.float64]
    """(edges,)"""
    run_time: NDArray[np.float64]
    """(max_cores, max_bandwidth), as are the next two. An action indexes ``run_time.flat``."""
    hold_time: NDArray[np.float64]
    cost: NDArray[np.float64]
    """Run time plus weighted energy."""


class Scenario:
    """A library with its tables, a pool and an arrival process. Environments can share one.

    ``preset``, ``config``, ``graphs`` and ``settings`` are allot's --preset, --config, --graphs and
    --set. They apply in that order, over the settings of the run folder ``run`` if one is given.
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        config: PathNames | None = None,
        graphs: PathNames | None = None,
        settings: Mapping[str, object] | None = None,
        run: PathName | None = None,
    ) -> None:
        self._arguments: dict[str, Any] = {
            "preset": preset,
            "config": paths(config),
            "graphs": paths(graphs),
            "settings": dict(settings or {}),
            "run": run,
        }
        opened = ask(
            open={
                "run": os.fspath(run or ""),
                "preset": preset,
                "configs": paths(config),
                "graphs": paths(graphs),
                "sets": _assignments(settings or {}),
            }
        )
        self._handle: int = opened["handle"]
        release_with(self, self._handle)
        summary = opened["summary"]
        self._facts: int = summary["facts"]
        self._graphs: dict[int, Graph] = {}
        self.inputs: int = summary["inputs"]
        """The size of an observation."""
        self.pool_inputs: int = summary["pool_inputs"]
        """How many of those, from the first, describe the queue and the pool."""
        self.max_cores: int = summary["max_cores"]
        self.max_bandwidth: int = summary["max_bandwidth"]
        self.actions: int = self.max_cores * self.max_bandwidth
        self.time_scale: float = summary["time_scale"]
        """The mean cost over all cells of all tables: a unit in which to measure rewards."""
        self.graph_names: tuple[str, ...] = tuple(summary["graphs"])
        self.yaml: str = summary["yaml"]
        """All settings, with the numbers that auto and load came to."""

    def action(self, cores: int, bandwidth: int) -> int:
        """Return the action that stands for a grant."""
        if not (1 <= cores <= self.max_cores and 1 <= bandwidth <= self.max_bandwidth):
            raise AllotError(
                f"there is no grant {cores},{bandwidth}; "
                f"a grant has 1 to {self.max_cores} cores and 1 to {self.max_bandwidth} units"
            )
        return (cores - 1) * self.max_bandwidth + bandwidth - 1

    def grant(self, action: int) -> tuple[int, int]:
        """Return the cores and the units of bandwidth that an action stands for."""
        if not 0 <= action < self.actions:
            raise AllotError(f"there is no action {action}; the actions are 0 to {self.actions - 1}")
        cores, bandwidth = divmod(operator.index(action), self.max_bandwidth)
        return cores + 1, bandwidth + 1

    def graph(self, index: int) -> Graph:
        """Return a graph of the library. The head user's is ``info["graph"]``."""
        index = operator.index(index)
        if index not in self._graphs:
            arrays = ask(scenario=self._handle, graph=index)
            cells = _frozen(arrays["cells"], np.float64).reshape(self.max_cores, self.max_bandwidth, 3)
            self._graphs[index] = Graph(
                name=self.graph_names[index],
                task_ids=tuple(arrays["ids"]),
                tasks=_frozen(arrays["tasks"], np.float64),
                edge_index=_frozen(arrays["edge_index"], np.int64),
                edge_data=_frozen(arrays["edge_data"], np.float64),
                run_time=cells[..., 0],
                hold_time=cells[..., 1],
                cost=cells[..., 2],
            )
        return self._graphs[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Scenario, **self._arguments), ()

    def __deepcopy__(self, memo: object) -> "Scenario":
        # It never changes, and Gymnasium copies an environment's arguments often.
        return self


def choose(scenario: Scenario | None, arguments: Mapping[str, Any]) -> Scenario:
    """Return the scenario that an environment's arguments give."""
    if scenario is None:
        return Scenario(**arguments)
    if not isinstance(scenario, Scenario):
        raise TypeError(f"scenario must be a Scenario, not {scenario!r}; preset= and config= take names")
    if arguments:
        raise TypeError(f"give either scenario or {', '.join(arguments)}, not both")
    return scenario


def paths(names: PathNames | None) -> list[str]:
    if names is None:
        return []
    if isinstance(names, str | os.PathLike):
        return [os.fspath(names)]
    return [os.fspath(name) for name in names]


def _assignments(settings: Mapping[str, object], prefix: str = "") -> list[str]:
    """Word nested or dotted settings as --set takes them."""
    words = []
    for key, value in settings.items():
        if isinstance(value, Mapping):
            words += _assignments(value, f"{prefix}{key}.")
        elif isinstance(value, bool | list | tuple):
            words.append(f"{prefix}{key}={json.dumps(value, default=str, ensure_ascii=False)}")
        else:
            words.append(f"{prefix}{key}={value}")
    return words


def _frozen(rows: object, dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.array(rows, dtype)
    array.flags.writeable = False
    return array
