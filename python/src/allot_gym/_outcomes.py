"""A reward or a metric of the user's own."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from allot_gym._library import AllotError, Records, records

OfUsers: TypeAlias = Callable[[Records], ArrayLike]
"""Takes users' outcomes, with the columns of ``Report.users``, and returns a number for each user."""

_TAKEN = (
    *("cost", "response", "wait", "run_time", "energy", "missed", "local", "core_use", "bandwidth_use"),
    *("policy", "p95", "p99", "cores", "link"),
)


def values_of(function: OfUsers, users: Records, label: str) -> NDArray[np.float64]:
    values = np.asarray(function(users), np.float64)
    if values.shape != users.shape:
        raise AllotError(
            f"{label} must return a number for each user, but gave the shape {values.shape} for {len(users)}"
        )
    if not np.isfinite(values).all():
        user = np.flatnonzero(~np.isfinite(values))[0]
        outcome = dict(zip(users.dtype.names or (), users[user].item(), strict=True))
        raise AllotError(f"{label} must be finite, but is {values[user]} for the outcome {outcome}")
    return values


def check_metrics(metrics: Mapping[str, OfUsers] | None) -> Mapping[str, OfUsers]:
    if metrics is None:
        return {}
    if not isinstance(metrics, Mapping) or not all(map(callable, metrics.values())):
        raise TypeError('metrics are functions with names, as in {"QoE": quality}')
    for name in metrics:
        if not isinstance(name, str) or not name or name in _TAKEN:
            raise AllotError(f"a metric needs a name that no column of a report has, not {name!r}")
    return metrics


def episode_means(
    metrics: Mapping[str, OfUsers], arrays: dict[str, Any], episodes: int
) -> dict[str, dict[str, list[float]]]:
    """Return each metric's mean in each episode, for each policy whose users the arrays have."""
    means: dict[str, dict[str, list[float]]] = {}
    for policy in arrays["rows"] if metrics else ():
        means[policy] = {}
        for name, function in metrics.items():
            values = values_of(function, records(arrays, policy), f"the metric {name}")
            means[policy][name] = values.reshape(episodes, -1).mean(axis=1).tolist()
    return means
