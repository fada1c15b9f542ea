"""A reward or a metric of the user's own."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from allot_gym._library import AllotError, Records

OfUsers: TypeAlias = Callable[[Records], ArrayLike]
"""Takes users' outcomes, with the columns of ``Report.users``, and returns a number for each user."""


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
