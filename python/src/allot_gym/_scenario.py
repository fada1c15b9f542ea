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

from allot_gym._graphs import GraphSources, as_files, snapshot
from allot_gym._library import AllotError, ask, record_type, release_with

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
    """(max_cores, max_bandwidth), as are the next two. They are those of the nominal platform.

    The task model has no tables, and there they are empty.
    """
    hold_time: NDArray[np.float64]
    cost: NDArray[np.float64]
    """Run time plus weighted energy."""


class Scenario:
    """A library with its tables, its sites and an arrival process. Environments can share one.

    ``preset``, ``config``, ``graphs`` and ``settings`` are allot's --preset, --config, --graphs and
    --set. They apply in that order, over the settings of the run folder ``run`` if one is given.
    Besides paths, ``graphs`` takes dictionaries in the native format and networkx graphs.
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        config: PathNames | None = None,
        graphs: GraphSources | None = None,
        settings: Mapping[str, object] | None = None,
        run: PathName | None = None,
    ) -> None:
        self._arguments: dict[str, Any] = {
            "preset": preset,
            "config": paths(config),
            "graphs": snapshot(graphs),
            "settings": dict(settings or {}),
            "run": run,
        }
        with as_files(self._arguments["graphs"]) as files:
            opened = ask(
                open={
                    "run": os.fspath(run or ""),
                    "preset": preset,
                    "configs": paths(config),
                    "graphs": files,
                    "sets": _assignments(settings or {}),
                }
            )
        self._handle: int = opened["handle"]
        release_with(self, self._handle)
        summary = opened["summary"]
        self._facts: int = summary["facts"]
        self._state_parts = {part["name"]: (i, record_type(part)) for i, part in enumerate(summary["state"])}
        self._info: dict[str, list[str]] = summary["info"]
        self._outcome = record_type(summary["outcome"])
        self._input_limit: int = summary["input_limit"]
        self._graph_view: list[dict[str, Any]] = summary["graph_view"] or []
        self._episodes: int = summary["episodes"]
        self._validation_episodes: int = summary["validation_episodes"]
        self._graphs: dict[int, Graph] = {}
        self.inputs: int = summary["inputs"]
        """The size of an observation."""
        self.pool_inputs: int = summary["pool_inputs"]
        """How many of those, from the first, describe the queue and the pools, or the task to be placed."""
        self.view_columns = {
            array["name"]: tuple(array["columns"]) for array in self._graph_view if array["columns"]
        }
        """The names of the columns of the graph view's arrays."""
        self.max_cores: int = summary["max_cores"]
        self.max_bandwidth: int = summary["max_bandwidth"]
        self.actions: int = summary["actions"]
        self.model: str = summary["model"]
        """What queue.decide came to: head, arrival or tasks."""
        self.on_arrival: bool = self.model == "arrival"
        """Whether a user is decided for when it arrives, and not at the head of the queue."""
        self.sites: tuple[str, ...] = tuple(summary["sites"])
        self._grants: int = self.max_cores * self.max_bandwidth
        self.local_action: int | None = None
        """The action of running locally, if queue.local allows that; in the task model it is 0."""
        if self.model == "tasks":
            self.local_action = 0
        elif self.actions > len(self.sites) * self._grants:
            self.local_action = self.actions - 1
        self.time_scale: float = summary["time_scale"]
        """A typical time of one user: a unit in which to measure rewards."""
        self.graph_names: tuple[str, ...] = tuple(summary["graphs"])
        self.yaml: str = summary["yaml"]
        """All settings, with the numbers that auto and load came to."""

    def action(self, cores: int, bandwidth: int, site: int | str = 0) -> int:
        """Return the action that stands for a grant at a site, which is given by number or name."""
        self._need_grants()
        if site not in self.sites and site not in range(len(self.sites)):
            raise AllotError(f"there is no site {site!r}; the sites, from 0, are {', '.join(self.sites)}")
        if not (1 <= cores <= self.max_cores and 1 <= bandwidth <= self.max_bandwidth):
            raise AllotError(
                f"there is no grant {cores},{bandwidth}; "
                f"a grant has 1 to {self.max_cores} cores and 1 to {self.max_bandwidth} units"
            )
        number = self.sites.index(site) if isinstance(site, str) else site
        return number * self._grants + (cores - 1) * self.max_bandwidth + bandwidth - 1

    def grant(self, action: int) -> tuple[int, int]:
        """Return the cores and the units of bandwidth of an action. Running locally takes none."""
        self._need_grants()
        if self.site(action) is None:
            return 0, 0
        cores, bandwidth = divmod(operator.index(action) % self._grants, self.max_bandwidth)
        return cores + 1, bandwidth + 1

    def site(self, action: int) -> int | None:
        """Return the number of an action's site, or None for running locally."""
        if not 0 <= action < self.actions:
            raise AllotError(f"there is no action {action}; the actions are 0 to {self.actions - 1}")
        if action == self.local_action:
            return None
        return operator.index(action) - 1 if self.model == "tasks" else operator.index(action) // self._grants

    def _need_grants(self) -> None:
        if self.model == "tasks":
            raise AllotError(
                "the task model has no grants: action 0 is the device, and action s + 1 is site s"
            )

    def graph(self, index: int) -> Graph:
        """Return a graph of the library. The head user's is ``info["graph"]``."""
        index = operator.index(index)
        if index not in self._graphs:
            arrays = ask(scenario=self._handle, graph=index)
            cells = _frozen(arrays["cells"], np.float64).reshape(-1, self.max_bandwidth, 3)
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

    def save_graphs(self, path: PathName) -> None:
        """Write the library as native JSON, which is how commands get graphs that came from memory."""
        replace_file(path, ask(scenario=self._handle, library=True))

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


def replace_file(path: PathName, text: str) -> None:
    """Write a file whole or not at all."""
    ask(write={"path": os.fspath(path), "text": text})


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
