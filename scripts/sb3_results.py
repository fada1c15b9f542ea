"""Train Stable-Baselines3's DQN and PPO on Allot-v0, and score them on the users of allot eval.

Prints a Markdown table and the settings. Like allot train, each run keeps the weights that do best
on the validation users. Nothing is chosen on the evaluation users. With --train-allot the table also
has the seconds until each agent's validation first beats the best rule.
"""

import argparse
import copy
import math
import sys
import time
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
import numpy as np
import stable_baselines3
import torch
import yaml
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv

import allot_gym
from sb3_timing import Training, rule_cost, train_allot


@dataclass(frozen=True)
class Recipe:
    algorithm: type[BaseAlgorithm]
    envs: int
    learning_rate: float  # falls to a hundredth of this
    max_queue: int | str  # ends a training episode; exploring would else fill them with hopeless queues
    reward_scale: float
    keywords: dict[str, Any]

    def for_tasks(self, reward_scale: float, **keywords: Any) -> "Recipe":
        return replace(self, max_queue="auto", reward_scale=reward_scale, keywords=self.keywords | keywords)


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
# The best of seven settings for DQN and of three for PPO, by one run of 60,000 or 80,000 steps each on
# the validation users of the preset tasks. A user takes many steps there, so both look further ahead.
TASK_RECIPES = {
    "sb3-dqn": RECIPES["sb3-dqn"].for_tasks(reward_scale=3, gamma=0.99, n_steps=5),
    "sb3-ppo": RECIPES["sb3-ppo"].for_tasks(reward_scale=1, gamma=0.99, gae_lambda=0.95),
}
HIDDEN = [64, 64]
VALIDATIONS = 20


class Centred(gymnasium.Wrapper[np.ndarray, np.int64, np.ndarray, np.int64]):
    """Adds each user's usual cost to the reward, and measures the sum in the scenario's time scale.

    That is its graph's mean cost over the grants, or in the task model its bound. No action changes
    which graphs come, so the best policy stays the same, while the reward loses the noise of the draw.
    """

    def __init__(self, scenario: allot_gym.Scenario, scale: float) -> None:
        super().__init__(allot_gym.AllotEnv(scenario))
        self.factor, self.tasks = scale / scenario.time_scale, scenario.model == "tasks"
        graphs = [] if self.tasks else map(scenario.graph, range(len(scenario.graph_names)))
        self.costs = [float(graph.cost.mean()) for graph in graphs]
        self.latest, self.owed = -1, 0.0

    def reset(self, **keywords: Any) -> tuple[np.ndarray, dict[str, Any]]:
        observation, info = self.env.reset(**keywords)
        self.latest = -1
        self.owed = self.usual_cost(info)
        return observation, {}

    def step(self, action: np.int64) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        centred, self.owed = float(reward) + self.owed, self.usual_cost(info)
        if self.tasks:  # a user costs from its arrival, and not only from its first decision
            centred, self.owed = centred + self.owed, 0
        # No info, as Stable-Baselines3 would spend time on a deep copy of it.
        return observation, centred * self.factor, terminated, truncated, {}

    def usual_cost(self, info: dict[str, Any]) -> float:
        """Return that of the user to decide for, or 0 if it has been counted."""
        if info["user"] <= self.latest:
            return 0
        self.latest = info["user"]
        return float(self.env.state.head()["bound"]) if self.tasks else self.costs[info["graph"]]


def greedy(model: BaseAlgorithm) -> allot_gym.Policy:
    return lambda observations, _: model.predict(observations, deterministic=True)[0]


def validation_episodes(scenario: allot_gym.Scenario) -> int:
    return yaml.safe_load(scenario.yaml)["train"]["validation_episodes"]


class KeepBest(BaseCallback):
    """Validates at even intervals and at the end, and leaves the model with the best weights.

    It plays the validation episodes of allot train, so the figures compare with a run's.
    """

    def __init__(self, scenario: allot_gym.Scenario, steps: int, validations: int) -> None:
        super().__init__()
        self.scenario = scenario
        self.began = time.perf_counter()
        self.log: list[tuple[float, float]] = []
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
        cost = allot_gym.validate(self.scenario, greedy(self.model), batched=True)["mean_cost"]
        self.log.append((time.perf_counter() - self.began, cost))
        print(f"step {self.num_timesteps}: mean cost {cost:.4f} on validation", file=sys.stderr)
        if cost < self.best:
            self.best, self.weights = cost, copy.deepcopy(self.model.policy.state_dict())


def train(
    recipe: Recipe, source: dict[str, Any], steps: int, seed: int, validations: int
) -> tuple[BaseAlgorithm, Training]:
    episode = {"max_queue": recipe.max_queue, "rules": "standard"}  # the reward that the score sums up
    scenario = allot_gym.Scenario(**source | {"settings": source["settings"] | {"episode": episode}})
    model = recipe.algorithm(
        "MlpPolicy",
        DummyVecEnv([lambda: Centred(scenario, recipe.reward_scale)] * recipe.envs),
        learning_rate=LinearSchedule(recipe.learning_rate, recipe.learning_rate / 100, 1),
        policy_kwargs={"net_arch": HIDDEN},
        device="cpu",
        seed=seed * recipe.envs,  # environment i takes this plus i, so no two seeds share users
        **recipe.keywords,
    )
    keeper = KeepBest(scenario, steps, validations)
    model.learn(steps, keeper, log_interval=None)
    return model, Training(model.num_timesteps, keeper.log[-1][0], keeper.log)


def print_table(report: allot_gym.Report, trained: dict[str, Training], to_beat: float | None) -> None:
    rule, weighted = report.data["rival"], report.data["energy_weight"] or report.data["miss_weight"]
    columns = [
        "mean cost" if weighted else "mean response",
        "95% interval",
        f"against {rule}",
        "steps",
        "wall time",
    ]
    if to_beat is not None:
        columns.append(f"beats {rule} after")
    print("| policy |", " | ".join(columns), "|")
    print("|---|" + "--:|" * len(columns))
    rival = report[rule]["mean_cost"]
    for row in report.data["policies"]:
        name, mean = row["name"], row["mean_cost"]
        interval = "{:.3f} to {:.3f}".format(*row["cost_ci95"]) if row["cost_ci95"] else ""
        cells = [f"{mean:.3f}", interval, f"{mean / rival - 1:+.1%}"]
        if name in trained:
            cells += [f"{trained[name].steps:,}", f"{trained[name].seconds:.1f} s"]
            if to_beat is not None:
                cells.append(trained[name].time_to_beat(to_beat))
        print(f"| {name} |", " | ".join(cells + [""] * (len(columns) - len(cells))), "|")


def print_settings(
    report: allot_gym.Report, recipes: dict[str, Recipe], validations: int, episodes: int
) -> None:
    print(
        f"\nScored on {report.data['episodes']} episodes of {report.data['users']} users. "
        f"Stable-Baselines3 {stable_baselines3.__version__} on one thread, hidden layers {HIDDEN}, no mask. "
        "The reward is centred on each user's usual cost and divided by the scenario's time scale. "
        f"The weights are the best of {validations} validations of {episodes} episodes, "
        "which count in the wall time.\n"
    )
    for name, recipe in recipes.items():
        keywords = ", ".join(f"`{key}={value}`" for key, value in recipe.keywords.items())
        print(
            f"- {name}: {recipe.envs} environments, training episodes cut at a queue of {recipe.max_queue}, "
            f"reward times {recipe.reward_scale}, learning rate {recipe.learning_rate} falling to a "
            f"hundredth, {keywords}."
        )


def allot_flags(args: argparse.Namespace) -> list[str]:
    """Give allot train the same scenario, steps and validations, and the first seed."""
    flags = [
        f"--{name}={getattr(args, name)}" for name in ("preset", "config", "steps") if getattr(args, name)
    ]
    flags += [f"--graphs={path}" for path in args.graphs or []]
    flags += [f"--set={setting}" for setting in args.set]
    return [
        *flags,
        f"--set=train.validations={args.validations}",
        f"--set=train.seed={(args.seed or [1])[0]}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset")
    parser.add_argument("--config", help="the scenario's YAML file")
    parser.add_argument("--graphs", action="append")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--seed", type=int, action="append", help="of training (repeatable; default 1)")
    parser.add_argument("--only", choices=RECIPES, help="train this one alone")
    parser.add_argument("--run", action="append", help="a run folder to score beside them (repeatable)")
    parser.add_argument("--train-allot", metavar="DIR", help="train allot's agent too, in this new folder")
    parser.add_argument("--episodes", type=int, default=100, help="of the evaluation")
    parser.add_argument("--validations", type=int, default=VALIDATIONS)
    args = parser.parse_args()
    settings = dict(setting.split("=", 1) for setting in args.set)
    source = {"preset": args.preset, "config": args.config, "graphs": args.graphs, "settings": settings}
    scenario, seeds, runs = allot_gym.Scenario(**source), args.seed or [1], args.run or []
    recipes, rules, levels = (
        RECIPES,
        ["adaptive-price", "best-fixed"],
        ["adaptive-price", "static-price", "best-fixed"],
    )
    if scenario.model == "tasks":
        recipes, rules, levels = TASK_RECIPES, None, None  # the usual ones
    if args.only:
        recipes = {args.only: recipes[args.only]}
    # A wrong path fails now, not after training, and tuning the rules counts in nobody's time.
    allot_gym.evaluate(scenario, {}, episodes=1, runs=runs, baselines=levels)

    own = None
    if args.train_allot:
        own, runs = train_allot(allot_flags(args), args.train_allot), [args.train_allot, *runs]

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    policies, trained = {}, {}
    for name, recipe in recipes.items():
        for seed in seeds:
            label = name if len(seeds) == 1 else f"{name}, seed {seed}"
            print(f"training {label}", file=sys.stderr)
            model, trained[label] = train(recipe, source, args.steps, seed, args.validations)
            policies[label] = greedy(model)
    report = allot_gym.evaluate(
        scenario, policies, runs=runs, baselines=rules, episodes=args.episodes, batched=True
    )
    if own:  # the first run's row follows those of the policies
        trained[report.data["policies"][len(policies)]["name"]] = own
    print_table(report, trained, rule_cost(args.train_allot, report.data["rival"]) if own else None)
    print_settings(report, recipes, args.validations, validation_episodes(scenario))


if __name__ == "__main__":
    main()
