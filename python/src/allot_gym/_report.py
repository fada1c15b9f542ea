"""The result of an evaluation."""

import base64
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from allot_gym._library import AllotError, Records, ask, record_type
from allot_gym._scenario import PathName, replace_file

_LOWER_IS_BETTER = ("cost", "response", "wait", "run_time", "energy", "missed")
_HELD_OUT = " (held out)"


@dataclass(frozen=True)
class Difference:
    """One policy's mean less another's, on the same users."""

    mean: float
    ci95: tuple[float, float] | None
    """Student's interval over the episodes, or None if there is only one."""
    ratio: float
    verdict: str
    """better, worse or not distinguishable."""


@dataclass(frozen=True)
class Report:
    """What allot eval prints: with --json, as it is, and with --markdown. Its methods give arrays."""

    data: dict[str, Any]
    text: str = field(repr=False)
    markdown: str = field(repr=False)
    _details: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def __getitem__(self, name: str) -> dict[str, Any]:
        """Return a policy's row."""
        rows: dict[str, dict[str, Any]] = {row["name"]: row for row in self.data["policies"]}
        return rows[name]

    def __str__(self) -> str:
        return self.text

    def episodes(self, name: str, *, held_out: bool = False) -> Records:
        """Return a policy's means in each episode.

        The columns are cost, response, wait, run_time, energy, missed, local, core_use, bandwidth_use.
        """
        return self._records("episodes", name, held_out)

    def users(self, name: str, *, held_out: bool = False) -> Records:
        """Return what came of each user under a policy, by episode and in the order of arrival.

        The columns are graph, site, cores, bandwidth, missed, arrival, start, lead_time, hold_time,
        run_time, wait, response, energy, cost, deadline, device_speed.
        """
        if not self._details["users"]["rows"]:
            raise AllotError("the users were not kept; call evaluate with keep_users=True")
        part = self._part(held_out)
        return self._records("users", name, held_out).reshape(part["episodes"], part["users"])

    def compare(self, name: str, other: str, metric: str = "cost", *, held_out: bool = False) -> Difference:
        """Set one policy against another, episode by episode."""
        if metric not in _LOWER_IS_BETTER:
            raise AllotError(f"metric is one of {', '.join(_LOWER_IS_BETTER)}, not {metric!r}")
        first, second = (
            self.episodes(policy, held_out=held_out)[metric].tolist() for policy in (name, other)
        )
        found = ask(compare={"first": first, "second": second})
        interval = found["ci95"] and tuple(found["ci95"])
        ratio = math.nan if found["ratio"] is None else found["ratio"]
        return Difference(found["difference"], interval, ratio, found["verdict"])

    def save(self, path: PathName) -> None:
        """Write the Python policies' results as a saved score, which allot's commands take beside runs."""
        if not self._details["saved"]:
            raise AllotError(
                "the report has no Python policy to save; commands score runs and baselines anew"
            )
        replace_file(path, self._details["saved"])

    def _part(self, held_out: bool) -> dict[str, Any]:
        if held_out and "holdout" not in self.data:
            raise AllotError("the scenario holds out no graphs")
        return self.data["holdout"] if held_out else self.data

    def _records(self, kind: str, name: str, held_out: bool) -> Records:
        names = [row["name"] for row in self._part(held_out)["policies"]]
        if name not in names:
            raise AllotError(f"the report has no policy {name!r}, only {', '.join(names)}")
        arrays = self._details[kind]
        rows = base64.b64decode(arrays["rows"][name + _HELD_OUT if held_out else name])
        return np.frombuffer(bytearray(rows), record_type(arrays))
