"""The two kinds of observation: flat, and the graph view."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from allot_gym._library import AllotError
from allot_gym._scenario import Scenario

Observation: TypeAlias = Any
"""An array of float32 or, in the graph view, a dictionary of arrays."""
ObservationName: TypeAlias = Literal["flat", "graph"]


class Layout:
    """Go writes an observation as one row of numbers. This knows the arrays in it."""

    def __init__(self, scenario: Scenario, name: ObservationName) -> None:
        if name not in ("flat", "graph"):
            raise AllotError(f"observation is flat or graph, not {name!r}")
        self.graph_view = name == "graph"
        limit = scenario._input_limit
        flat = spaces.Box(-limit, limit, (scenario.inputs,), np.float32)
        boxes = {"flat": flat}
        for array in scenario._graph_view if self.graph_view else []:
            dtype = np.float32 if array["columns"] else np.int64
            boxes[array["name"]] = spaces.Box(array["low"], array["high"], tuple(array["shape"]), dtype)
        self.space: spaces.Space[Any] = spaces.Dict(dict(boxes)) if self.graph_view else flat
        self.width = 0
        self._arrays = []
        for key, box in boxes.items():
            end = self.width + math.prod(box.shape)
            self._arrays.append((key, slice(self.width, end), box.shape, box.dtype))
            self.width = end

    def read(self, rows: NDArray[np.float32]) -> Observation:
        """Return a copy of one row, or of several, as an observation."""
        if not self.graph_view:
            return rows.copy()
        return {
            key: rows[..., part].astype(dtype).reshape(rows.shape[:-1] + shape)
            for key, part, shape, dtype in self._arrays
        }


def row_of(observations: Observation, i: int) -> Observation:
    """Return one queue's part of a vector's observations."""
    if isinstance(observations, dict):
        return {key: rows[i] for key, rows in observations.items()}
    return observations[i]
