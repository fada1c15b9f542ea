"""The result of an evaluation."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.recfunctions import append_fields

from allot_gym._library import AllotError, Records, ask, records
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
    """better, worse or not distinguishable; for a metric of your own, lower or higher instead."""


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

        The columns are cost, response, wait, run_time, energy, missed, local, core_use, bandwidth_use,
        and your own metrics.
        """
        row = self._row(name, held_out)
        means = records(self._details["episodes"], row)
        for metric, values in self._details["own"].get(row, {}).items():
            means = append_fields(means, [metric], [np.array(values)], usemask=False)
        return means

    def users(self, name: str, *, held_out: bool = False) -> Records:
        """Return what came of each user under a policy, by episode and in the order of arrival.

        The columns are graph, site, cores, bandwidth, missed, arrival, start, lead_time, hold_time,
        run_time, wait, response, energy, cost, deadline, device_speed.
        """
        if not self._details["users"]:
            raise AllotError("the users were not kept; call evaluate with keep_users=True")
        part = self._part(held_out)
        return records(self._details["users"], self._row(name, held_out)).reshape(
            part["episodes"], part["users"]
        )

    def compare(self, name: str, other: str, metric: str = "cost", *, held_out: bool = False) -> Difference:
        """Set one policy against another, episode by episode."""
        own = list(self._details["own"].get(self._row(name, held_out), ()))
        if metric not in (*_LOWER_IS_BETTER, *own):
            raise AllotError(f"metric is one of {', '.join([*_LOWER_IS_BETTER, *own])}, not {metric!r}")
        first, second = (
            self.episodes(policy, held_out=held_out)[metric].tolist() for policy in (name, other)
        )
        found = ask(compare={"first": first, "second": second})
        interval = found["ci95"] and tuple(found["ci95"])
        ratio = math.nan if found["ratio"] is None else found["ratio"]
        words = {"better": "lower", "worse": "higher"} if metric in own else {}
        return Difference(found["difference"], interval, ratio, words.get(found["verdict"], found["verdict"]))

    def save(self, path: PathName) -> None:
        """Write the Python policies' results as a saved score, which allot's commands take beside runs.

        It also has your own metrics, for the runs and the baselines too.
        """
        if not self._details["saved"]:
            raise AllotError(
                "the report has no Python policy or metric to save; commands score runs and baselines anew"
            )
        replace_file(path, self._details["saved"])

    def _part(self, held_out: bool) -> dict[str, Any]:
        if held_out and "holdout" not in self.data:
            raise AllotError("the scenario holds out no graphs")
        return self.data["holdout"] if held_out else self.data

    def _row(self, name: str, held_out: bool) -> str:
        names = [row["name"] for row in self._part(held_out)["policies"]]
        if name not in names:
            raise AllotError(f"the report has no policy {name!r}, only {', '.join(names)}")
        return name + _HELD_OUT if held_out else name
