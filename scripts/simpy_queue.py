"""Simulate allot's queue with a fixed grant in SimPy; print steps per second and the mean response.

    allot graphs table GRAPHS --json > tables.json
    python scripts/simpy_queue.py tables.json --rate 10 --grant 1,2

A step is one user served. Arrivals are Poisson and all graphs are equally likely. The mean agrees
with that of allot eval --policy fixed:1,2 on the same scenario, within sampling error.
"""

import argparse
import json
import math
import random
import statistics
import time
from collections.abc import Generator

import simpy

Process = Generator[simpy.Event, object, None]


def episode(plans: list[tuple[float, float]], slots: int, rate: float, users: int, seed: int) -> float:
    """Return the mean response of an episode that starts empty. A plan is (run time, hold time).

    With one grant for all, the pool is so many equal slots, and one Resource is quicker than a
    Container each for the cores and the bandwidth.
    """
    env = simpy.Environment()
    pool = simpy.Resource(env, slots)
    draws = random.Random(seed)
    total = 0.0

    def user(run_time: float, hold_time: float) -> Process:
        nonlocal total
        arrival = env.now
        with pool.request() as grant:
            yield grant
            total += env.now - arrival + run_time
            yield env.timeout(hold_time)

    def arrivals() -> Process:
        for _ in range(users):
            yield env.timeout(draws.expovariate(rate))
            env.process(user(*draws.choice(plans)))

    env.process(arrivals())
    env.run()
    return total / users


def pair(text: str) -> tuple[int, int]:
    cores, bandwidth = map(int, text.split(","))
    if min(cores, bandwidth) < 1:
        raise ValueError(text)
    return cores, bandwidth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", help="the output of allot graphs table --json")
    parser.add_argument("--rate", type=float, required=True, help="as allot eval --json gives it")
    parser.add_argument("--grant", type=pair, default="1,2", metavar="C,B")
    parser.add_argument("--pool", type=pair, default="40,60", metavar="C,B")
    parser.add_argument("--users", type=int, default=1000, help="in one episode")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest one counts")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, for a busy machine")
    args = parser.parse_args()
    clock = time.process_time if args.cpu_time else time.perf_counter

    with open(args.tables, encoding="utf-8") as file:
        tables = json.load(file)
    cores, bandwidth = args.grant
    slots = min(args.pool[0] // cores, args.pool[1] // bandwidth)
    if slots < 1 or cores > len(tables[0]["run_time"]) or bandwidth > len(tables[0]["run_time"][0]):
        parser.error("the grant is larger than the pool or the tables")
    if args.episodes < 2:
        parser.error("a standard error needs at least 2 episodes")
    c, b = cores - 1, bandwidth - 1
    plans = [(table["run_time"][c][b], table["hold_time"][c][b]) for table in tables]

    seconds = math.inf
    for _ in range(args.rounds):
        began = clock()
        means = [episode(plans, slots, args.rate, args.users, seed) for seed in range(args.episodes)]
        seconds = min(seconds, clock() - began)
    print(f"steps_per_second {args.episodes * args.users / seconds:.0f}")
    print(f"mean_response {statistics.fmean(means):.5f}")
    print(f"standard_error {statistics.stdev(means) / math.sqrt(len(means)):.5f}")


if __name__ == "__main__":
    main()
