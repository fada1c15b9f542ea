"""What it takes for Go and Python to share a process."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from allot_gym import AllotEnv, AllotVectorEnv, GoPanicError, Scenario, _library

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

FORK = """
import os, sys, allot_gym

def child(use):
    if os.fork() == 0:
        try:
            use()
            print("fine", flush=True)
        except allot_gym.ForkError as error:
            print(error, flush=True)
        os._exit(0)
    os.wait()

make = lambda: allot_gym.AllotEnv(config=sys.argv[1])
child(lambda: make().reset())
env = make()
env.reset()
for use in (lambda: env.step(0), env.reset, make, env.close):
    child(use)
env.step(0)
"""

INTERRUPT = """
import sys, allot_gym

env = allot_gym.AllotEnv(config=sys.argv[1])
long = allot_gym.Scenario(config=sys.argv[1], settings={"episode.users": 100_000, "arrivals.load": 0.61})
try:
    print("busy", flush=True)
    while sys.argv[2] == "stepping":
        env.reset()
        env.step(0)
    allot_gym.evaluate(long, {}, baselines=["adaptive-price"], episodes=2000)
except KeyboardInterrupt:
    env.reset()
    print("interrupted at user", env.step(0)[4]["user"])
"""


def test_a_go_panic_is_an_exception(scenario: Scenario) -> None:
    env = AllotEnv(scenario)
    with pytest.raises(GoPanicError, match="index out of range"):
        env._open().start(1, seed=0)  # the batch has only environment 0
    with pytest.raises(GoPanicError, match="nil pointer"):
        _library.ask(scenario=scenario._handle)  # asks for nothing, on a goroutine of its own
    env.reset()
    assert env.step(0)[4]["user"] == 1


@posix
def test_a_forked_child_is_told_to_use_spawn(config: Path) -> None:
    output = subprocess.check_output([sys.executable, "-c", FORK, config], text=True, timeout=120)
    before_any_use, *refusals, closing = output.splitlines()
    assert before_any_use == closing == "fine"
    assert ["use spawn" in line for line in refusals] == [True] * 3


def test_spawned_workers_equal_the_native_vector(scenario: Scenario) -> None:
    spawned = gymnasium.make_vec("Allot-v0", 2, "async", {"context": "spawn"}, scenario=scenario)
    native, actions = AllotVectorEnv(2, scenario), np.array([0, 5])
    try:
        assert data_equivalence(spawned.reset(seed=1), native.reset(seed=1), exact=True)
        for _ in range(30):
            assert data_equivalence(spawned.step(actions), native.step(actions), exact=True)
    finally:
        spawned.close()


@posix
@pytest.mark.parametrize("work", ["stepping", "scoring"])
def test_ctrl_c_is_a_keyboard_interrupt(config: Path, work: str) -> None:
    # A shell starts background jobs with SIGINT ignored, and Python would keep it so.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + INTERRUPT
    with subprocess.Popen([sys.executable, "-c", script, config, work], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"busy\n"
            time.sleep(0.3)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20)[0] == b"interrupted at user 1\n"
        finally:
            child.kill()
