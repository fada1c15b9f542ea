"""What a Go policy sees."""

from typing import Any

from gymnasium.error import ResetNeeded

from allot_gym._batch import Batch
from allot_gym._library import Records


class State:
    """A queue and its sites, now. Each part is worked out only when it is asked for.

    The state changes as the queue does, but the arrays that it returns are copies. All times are
    planned ones. A missing deadline is infinite, and the site of running locally is -1.
    Only the task model has ``tasks`` and ``places``, and it lacks what tells of grants and their queue.
    """

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch, self._index = batch, index

    @property
    def now(self) -> float:
        return float(self._part("clock")["now"][0])

    def head(self) -> Any:
        """Return the user to decide for, as one record of ``waiting``.

        The task model adds task, placed, bound and horizon.
        """
        head = self._part("head")
        if len(head) == 0:
            raise ResetNeeded("the episode has ended, and no task is left to place")
        return head[0]

    def tasks(self) -> Records:
        """List the tasks of the user's graph: place, which is -1 until there is one, and finish."""
        return self._part("tasks")

    def places(self) -> Records:
        """List the places, by action.

        The columns are cores, free_cores, running, queued, committed, up_backlog, down_backlog.
        """
        return self._part("places")

    def waiting(self) -> Records:
        """List those who have not started, the head first: user, graph, arrival, deadline, device_speed."""
        return self._part("waiting")

    def sites(self) -> Records:
        """List the sites: cores, bandwidth, free_cores, free_bandwidth, queued, the head's link_factor."""
        return self._part("sites")

    def options(self, *, masked: bool = True) -> Records:
        """List the head user's options that the mask keeps or, if not ``masked``, one for each action.

        The columns are action, site, cores, bandwidth, cost, wait, lead_time, hold_time, run_time, energy.
        In the task model they are action, run_time, wait, up, down, backhaul, out, forced, energy, finish,
        tail, lateness, and only the allowed places have any.
        """
        return self._part("options" if masked else "all_options")

    def holdings(self) -> Records:
        """List the grants that are out: site, user, cores, bandwidth, until."""
        return self._part("holdings")

    def bookings(self) -> Records:
        """List each site's bookings in the order of service.

        The columns are site, user, graph, cores, bandwidth, ready, start, hold_time, run_time.
        """
        return self._part("bookings")

    def _part(self, name: str) -> Records:
        return self._batch.state(self._index, name)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a State is a view of a running queue and cannot be copied; keep its arrays instead")
