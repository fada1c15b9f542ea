"""Train Stable-Baselines3's DQN and PPO on Allot-v0, and score them on the users of allot eval.

Prints a Markdown table and the settings. Like allot train, each run keeps the weights that do best
on the validation users. Nothing is chosen on the evaluation users.
"""

import argparse
import copy
import math
import sys
import time
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv

import allot_gym


@dataclass(frozen=True)
class Recipe:
    algorithm: type[BaseAlgorithm]
    envs: int
    learning_rate: float  # falls to a hundredth of this
    max_queue: int  # ends a training episode; exploring would else fill them with hopeless queues
    reward_scale: float
    keywords: dict[str, Any]


# The best of four settings for DQN and of seven for PPO, by one run of 80,000 steps each on the
# validation users of the steady scenario.
RECIPES = {
    "sb3-dqn": Recipe(
        stable_baselines3.DQN,
        envs=4,  # with train_freq 1, one update per 4 steps
        learning_rate=1e-3,
        max_queue=20,
        reward_scale=1,
        keywords={
            "gamma": 0.95,
            "batch_size": 64,
            "train_freq": 1,
            "buffer_size": 2**17,
            "learning_starts": 1000,
            "target_update_interval": 800,
            "exploration_fraction": 0.2,
            "exploration_final_eps": 0.01,
        },
    ),
    "sb3-ppo": Recipe(
        stable_baselines3.PPO,
        envs=16,
        learning_rate=2e-3,
        max_queue=20,
        reward_scale=0.3,
        keywords={"gamma": 0.95, "gae_lambda": 0.8, "n_steps": 125, "batch_size": 250, "n_epochs": 10},
    ),
}
HIDDEN = [64, 64]
VALIDATIONS, VALIDATION_EPISODES = 20, 40


class Centred(gymnasium.Wrapper[np.ndarray, np.int64, np.ndarray, np.int64]):
    """Adds the head graph's mean cost to the reward, and measures the sum in the scenario's time scale.

    No action changes which graphs come, so the best policy stays the same, while the reward loses
    the noise of the draw.
    """

    def __init__(self, scenario: allot_gym.Scenario, scale: float) -> None:
        super().__init__(allot_gym.AllotEnv(scenario))
        self.costs = [float(scenario.graph(i).cost.mean()) for i in range(len(scenario.graph_names))]
        self.factor = scale / scenario.time_scale
        self.head = 0

    def reset(self, **keywords: Any) -> tuple[np.ndarray, dict[str, Any]]:
        observation, info = self.env.reset(**keywords)
        self.head = info["graph"]
        return observation, {}

    def step(self, action: np.int64) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        centred = (float(reward) + self.costs[self.head]) * self.factor
        self.head = info["graph"]
        # No info, as Stable-Baselines3 would spend time on a deep copy of it.
        return observation, centred, terminated, truncated, {}


def greedy(model: BaseAlgorithm) -> allot_gym.Policy:
    return lambda observations, _: model.predict(observations, deterministic=True)[0]


class KeepBest(BaseCallback):
    """Validates at even intervals and at the end, and leaves the model with the best weights."""

    def __init__(self, scenario: allot_gym.Scenario, steps: int, validations: int) -> None:
        super().__init__()
        self.envs = allot_gym.AllotVectorEnv(VALIDATION_EPISODES, scenario, phase="validation")
        self.steps, self.interval = steps, steps / validations
        self.due = self.interval
        self.best = math.inf
        self.weights: dict[str, Any] = {}

    def _on_step(self) -> bool:
        if self.due <= self.num_timesteps and self.due < self.steps:
            self.due += self.interval
            self.validate()
        return True

    def _on_training_end(self) -> None:
        self.validate()
        self.model.policy.load_state_dict(self.weights)

    def validate(self) -> None:
        policy, responses, over = greedy(self.model), [], False
        observations, infos = self.envs.reset(seed=0)
        while not over:
            observations, _, _, truncated, infos = self.envs.step(policy(observations, infos))
            responses.append(infos["response"])
            over = truncated.all()
        response = float(np.mean(responses))
        print(f"step {self.num_timesteps}: mean response {response:.4f} on validation", file=sys.stderr)
        if response < self.best:
            self.best, self.weights = response, copy.deepcopy(self.model.policy.state_dict())


def train(recipe: Recipe, source: dict[str, Any], steps: int, seed: int, validations: int) -> BaseAlgorithm:
    episode = {"max_queue": recipe.max_queue, "rules": "standard"}  # the reward that the score sums up
    scenario = allot_gym.Scenario(**source, settings={"episode": episode})
    model = recipe.algorithm(
        "MlpPolicy",
        DummyVecEnv([lambda: Centred(scenario, recipe.reward_scale)] * recipe.envs),
        learning_rate=LinearSchedule(recipe.learning_rate, recipe.learning_rate / 100, 1),
        policy_kwargs={"net_arch": HIDDEN},
        device="cpu",
        seed=seed * recipe.envs,  # environment i takes this plus i, so no two seeds share users
        **recipe.keywords,
    )
    return model.learn(steps, KeepBest(scenario, steps, validations), log_interval=None)


def print_table(report: allot_gym.Report, trained: dict[str, tuple[int, float]]) -> None:
    print("| policy | mean response | 95% interval | against adaptive-price | steps | wall time |")
    print("|---|--:|--:|--:|--:|--:|")
    rival = report["adaptive-price"]["mean_response"]
    for row in report.data["policies"]:
        name, mean = row["name"], row["mean_response"]
        interval = "{:.3f} to {:.3f}".format(*row["ci95"]) if row["ci95"] else ""
        effort = "{:,} | {:.1f} s".format(*trained[name]) if name in trained else "|"
        print(f"| {name} | {mean:.3f} | {interval} | {mean / rival - 1:+.1%} | {effort} |")


def print_settings(report: allot_gym.Report, names: list[str], validations: int) -> None:
    print(
        f"\nScored on {report.data['episodes']} episodes of {report.data['users']} users. "
        f"Stable-Baselines3 {stable_baselines3.__version__} on one thread, hidden layers {HIDDEN}, no mask. "
        "The reward is centred on the head graph's mean cost and divided by the scenario's time scale. "
        f"The weights are the best of {validations} validations of {VALIDATION_EPISODES} episodes, "
        "which count in the wall time.\n"
    )
    for name in names:
        recipe = RECIPES[name]
        keywords = ", ".join(f"`{key}={value}`" for key, value in recipe.keywords.items())
        print(
            f"- {name}: {recipe.envs} environments, training episodes cut at a queue of {recipe.max_queue}, "
            f"reward times {recipe.reward_scale}, learning rate {recipe.learning_rate} falling to a "
            f"hundredth, {keywords}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset")
    parser.add_argument("--config", help="the scenario's YAML file")
    parser.add_argument("--graphs", action="append")
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--seed", type=int, action="append", help="of training (repeatable; default 1)")
    parser.add_argument("--only", choices=RECIPES, help="train this one alone")
    parser.add_argument("--run", action="append", help="a run folder to score beside them (repeatable)")
    parser.add_argument("--episodes", type=int, default=100, help="of the evaluation")
    parser.add_argument("--validations", type=int, default=VALIDATIONS)
    args = parser.parse_args()
    source = {"preset": args.preset, "config": args.config, "graphs": args.graphs}
    names, seeds = [args.only] if args.only else list(RECIPES), args.seed or [1]
    scenario = allot_gym.Scenario(**source)
    rivals = {"runs": args.run, "baselines": ["adaptive-price", "best-fixed"]}
    allot_gym.evaluate(scenario, {}, episodes=1, **rivals)  # a wrong path fails now, not after training

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    policies, trained = {}, {}
    for name in names:
        for seed in seeds:
            label = name if len(seeds) == 1 else f"{name}, seed {seed}"
            print(f"training {label}", file=sys.stderr)
            began = time.perf_counter()
            model = train(RECIPES[name], source, args.steps, seed, args.validations)
            policies[label], trained[label] = (
                greedy(model),
                (model.num_timesteps, time.perf_counter() - began),
            )
    report = allot_gym.evaluate(scenario, policies, episodes=args.episodes, batched=True, **rivals)
    print_table(report, trained)
    print_settings(report, names, args.validations)


if __name__ == "__main__":
    main()
