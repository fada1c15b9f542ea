"""allot's queue as a Gymnasium environment. Importing it registers ``Allot-v0``."""

import gymnasium

from allot_gym._env import AllotEnv
from allot_gym._evaluate import Policy, evaluate, validate
from allot_gym._library import AllotError, ForkError, GoPanicError
from allot_gym._report import Difference, Report
from allot_gym._scenario import Graph, Scenario
from allot_gym._state import State
from allot_gym._vector import AllotVectorEnv

__all__ = [
    "AllotEnv",
    "AllotError",
    "AllotVectorEnv",
    "Difference",
    "ForkError",
    "GoPanicError",
    "Graph",
    "Policy",
    "Report",
    "Scenario",
    "State",
    "evaluate",
    "validate",
]

gymnasium.register(
    "Allot-v0", entry_point="allot_gym:AllotEnv", vector_entry_point="allot_gym:AllotVectorEnv"
)
