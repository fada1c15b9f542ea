"""Print the steps per second of Stable-Baselines3's DQN while it learns, as one number.

It has one thread, and the hidden layers, batch and update ratio that allot config prints for the
preset. All else favours it: the environment costs nothing, replay is uniform, targets are not
Double, nothing is logged or validated, and the clock starts after imports, set-up and the first updates.
With --play it learns on the preset's Allot-v0 instead, with that observation and those actions.
"""

import argparse
import math
import subprocess
import time
from typing import Any

import gymnasium
import numpy as np
import torch
import yaml
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv

from allot_gym.sb3 import AllotVecEnv

EPISODE = 1000


class FreeEnv(gymnasium.Env[np.ndarray, np.int64]):
    """Hands out observations and rewards drawn beforehand.

    They vary, since with constant ones the gradients would fade into slow denormal numbers.
    """

    def __init__(self, inputs: int, actions: int) -> None:
        self.observation_space = gymnasium.spaces.Box(-1, 1, (inputs,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(actions)
        random = np.random.default_rng(0)
        self.observations = list(random.uniform(-1, 1, (EPISODE + 1, inputs)).astype(np.float32))
        self.rewards = random.normal(size=EPISODE + 1).tolist()
        self.at = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        self.at = 0
        return self.observations[0], {}

    def step(self, action: np.int64) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self.at += 1
        return self.observations[self.at], self.rewards[self.at], False, self.at == EPISODE, {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000, help="in one round")
    parser.add_argument("--rounds", type=int, default=3, help="the best one counts")
    parser.add_argument("--preset", default="default", help="whose agent to imitate")
    parser.add_argument("--inputs", type=int, default=32, help="the price head has 32, and 34 on arrival")
    parser.add_argument("--actions", type=int, default=8, help="the price head has 14, and 20 on arrival")
    parser.add_argument("--play", type=int, metavar="N", help="learn on so many queues of the preset")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, for a busy machine")
    args = parser.parse_args()
    clock = time.process_time if args.cpu_time else time.perf_counter
    agent = yaml.safe_load(subprocess.check_output(["allot", "config", "--preset", args.preset]))["agent"]

    if args.play:
        envs = AllotVecEnv(args.play, preset=args.preset)
    else:
        envs = DummyVecEnv([lambda: FreeEnv(args.inputs, args.actions)])  # spares it the Monitor wrapper
    # It counts train_freq in steps of all queues together.
    every = math.lcm(agent["learn_every"], envs.num_envs)

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    model = DQN(
        "MlpPolicy",
        envs,
        policy_kwargs={"net_arch": agent["hidden"]},
        batch_size=agent["batch"],
        train_freq=every // envs.num_envs,
        gradient_steps=agent["updates"] * every // agent["learn_every"],
        learning_starts=agent["learn_start"],
        buffer_size=2**17,
        target_update_interval=200 * agent["learn_every"],
        exploration_initial_eps=0.05,
        exploration_final_eps=0.05,
        device="cpu",
        seed=0,
    )
    model.learn(2 * agent["learn_start"], log_interval=None)
    speeds = []
    for _ in range(args.rounds):
        before, began = model.num_timesteps, clock()
        model.learn(args.steps, log_interval=None, reset_num_timesteps=False)
        speeds.append((model.num_timesteps - before) / (clock() - began))
    print(f"{max(speeds):.0f}")


if __name__ == "__main__":
    main()
