"""Print the steps per second of Allot-v0, singly and vectorised, as gymnasium.make gives it.

Actions are drawn beforehand from the grants of up to 2 cores and 2 units at any site, which keep
the queue stable, or in the task model from all places. Resets count in the time. Each figure is the
best of several rounds. With tasks the vector uses a core for each 16 queues.
"""

import argparse
import time
from collections.abc import Callable

import gymnasium
import numpy as np

import allot_gym


def modest_actions(scenario: allot_gym.Scenario, *shape: int) -> np.ndarray:
    if scenario.model == "tasks":
        return np.random.default_rng(0).integers(scenario.actions, size=shape)
    grants = [scenario.action(c, b, site) for site in scenario.sites for c in (1, 2) for b in (1, 2)]
    return np.random.default_rng(0).choice(grants, shape)


def single(scenario: allot_gym.Scenario, observation: str, steps: int, clock: Callable[[], float]) -> float:
    env = gymnasium.make("Allot-v0", scenario=scenario, observation=observation)
    actions = modest_actions(scenario, steps).tolist()
    env.reset(seed=0)
    began = clock()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return steps / (clock() - began)


def vector(
    scenario: allot_gym.Scenario, observation: str, steps: int, clock: Callable[[], float], size: int
) -> float:
    envs = gymnasium.make_vec("Allot-v0", size, scenario=scenario, observation=observation)
    actions = modest_actions(scenario, max(steps // size, 1), size)
    envs.reset(seed=0)
    began = clock()
    for row in actions:
        envs.step(row)
    return actions.size / (clock() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset")
    parser.add_argument("--config", help="the scenario's YAML file")
    parser.add_argument("--observation", choices=["flat", "graph"], default="flat")
    parser.add_argument("--steps", type=int, default=500_000, help="in one round")
    parser.add_argument("--envs", type=int, default=64, help="queues in the vector environment")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, for a busy machine")
    args = parser.parse_args()
    clock = time.process_time if args.cpu_time else time.perf_counter
    scenario = allot_gym.Scenario(preset=args.preset, config=args.config)
    rounds = range(args.rounds)
    print(f"single {max(single(scenario, args.observation, args.steps, clock) for _ in rounds):.0f}")
    print(
        f"vector {max(vector(scenario, args.observation, args.steps, clock, args.envs) for _ in rounds):.0f}"
    )


if __name__ == "__main__":
    main()
