"""An example to copy: a small graph network that learns to place tasks by PPO. It needs PyTorch.

python -m allot_gym.graph_agent trains it, and scores it beside allot's agent and rules.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import allot_gym

WIDTH, ROUNDS = 16, 2
QUEUES, HORIZON, EPOCHS, BATCH = 32, 64, 3, 256
GAMMA, LAMBDA, CLIP, RATE = 0.99, 0.9, 0.2, 2e-3


def layers(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, outputs))


def rows(table: Tensor, index: Tensor) -> Tensor:
    """Pick rows in each graph of a batch."""
    return table.gather(1, index[..., None].expand(-1, -1, table.shape[-1]))


class Network(nn.Module):
    """Passes messages along the edges both ways, and then rates each place for the current task."""

    def __init__(self, scenario: allot_gym.Scenario) -> None:
        super().__init__()
        size = {name: len(columns) for name, columns in scenario.view_columns.items()}
        self.embed = nn.Linear(size["tasks"], WIDTH)
        self.rounds = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(ROUNDS))
        inputs = 2 * WIDTH + size["user"] + 2 * size["options"] + size["sites"]
        self.rate, self.value = layers(inputs, 1), layers(inputs, 1)

    def forward(self, view: dict[str, Tensor]) -> tuple[Categorical, Tensor]:
        tasks, weight = self.embed(view["tasks"]).relu(), view["edges"].sum(-1, keepdim=True) / 4
        parents, children = view["edge_index"].unbind(1)

        def messages(senders: Tensor, receivers: Tensor) -> Tensor:
            sent = rows(tasks, senders) * weight
            return torch.zeros_like(tasks).scatter_add(1, receivers[..., None].expand_as(sent), sent)

        for update in self.rounds:
            tasks = update(
                torch.cat([tasks, messages(parents, children), messages(children, parents)], -1)
            ).relu()
        present = view["tasks"][..., :1]
        whole = (tasks * present).sum(1, keepdim=True) / present.sum(1, keepdim=True)
        context = torch.cat([rows(tasks, view["task"]), whole, view["user"][:, None]], -1)
        options, allowed = view["options"], view["options"][..., :1]
        # What tells places apart is small beside the estimates themselves.
        contrast = 4 * (options - options.sum(1, keepdim=True) / allowed.sum(1, keepdim=True)) * allowed
        places = torch.cat([context.expand(-1, options.shape[1], -1), options, contrast, view["sites"]], -1)
        logits = self.rate(places)[..., 0].masked_fill(allowed[..., 0] == 0, -1e9)
        return Categorical(logits=logits, validate_args=False), self.value(places).mean((1, 2))

    @torch.no_grad()
    def act(self, views: dict[str, Any], infos: dict[str, Any]) -> Any:
        """The policy, for evaluate and validate with observation="graph" and batched=True."""
        return self(tensors(views))[0].logits.argmax(-1).numpy()


def tensors(views: dict[str, Any]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in views.items()}


def minus_cost(users: Any) -> Any:
    return -users["cost"]


def play(network: Network, envs: allot_gym.AllotVectorEnv, seed: int) -> Iterator[dict[str, Tensor]]:
    """Give one step of all queues after another."""
    views, infos = envs.reset(seed=seed * QUEUES)
    latest, sums, counts = np.full(QUEUES, -1), *np.zeros((2, len(envs.scenario.graph_names)))
    while True:
        with torch.no_grad():
            choice, value = network(step := tensors(views))
        action = choice.sample()
        first = (infos["step"] == 0) | (infos["user"] > latest)
        latest, graphs = np.where(first, infos["user"], latest), infos["graph"][first]
        views, reward, terminated, truncated, infos = envs.step(action.numpy())
        # A user's first reward is mostly the luck of its graph, which no action changes.
        np.add.at(sums, graphs, reward[first])
        np.add.at(counts, graphs, 1)
        reward[first] -= sums[graphs] / counts[graphs]
        step |= tensors({"reward": reward.astype(np.float32), "goes_on": ~(terminated | truncated)})
        yield step | {"action": action, "log_prob": choice.log_prob(action), "value": value}


def train(
    network: Network, scenario: allot_gym.Scenario, steps: int, seed: int, reward: Any = minus_cost
) -> Iterator[int]:
    """Train by PPO, and give the number of steps so far after each update."""
    envs = allot_gym.AllotVectorEnv(
        QUEUES, scenario, observation="graph", reward=reward, autoreset_mode="SameStep"
    )
    played, optimizer, scale = play(network, envs, seed), torch.optim.Adam(network.parameters()), 0.0
    rollout = [next(played)]
    for done in range(0, steps, QUEUES * HORIZON):
        rollout = rollout[-1:] + [next(played) for _ in range(HORIZON)]
        data = {name: torch.stack([step[name] for step in rollout]) for name in rollout[0]}
        scale = scale or 0.1 / (data["reward"].std().item() + 1e-9)
        gain = torch.zeros(HORIZON + 1, QUEUES)  # the generalised advantage
        for t in reversed(range(HORIZON)):
            later = GAMMA * data["goes_on"][t] * (data["value"][t + 1] + LAMBDA * gain[t + 1])
            gain[t] = scale * data["reward"][t] + later - data["value"][t]
        data |= {"target": gain + data["value"], "gain": (gain - gain.mean()) / (gain.std() + 1e-9)}
        data = {name: tensor[:-1].flatten(0, 1) for name, tensor in data.items()}
        optimizer.param_groups[0]["lr"] = RATE * (1 - done / steps)
        for chosen in torch.cat([torch.randperm(QUEUES * HORIZON) for _ in range(EPOCHS)]).view(-1, BATCH):
            batch = {name: tensor[chosen] for name, tensor in data.items()}
            choice, value = network(batch)
            ratio = (choice.log_prob(batch["action"]) - batch["log_prob"]).exp()
            gained = torch.min(ratio * batch["gain"], ratio.clamp(1 - CLIP, 1 + CLIP) * batch["gain"])
            optimizer.zero_grad()
            (0.5 * (value - batch["target"]) ** 2 - gained).mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()
        yield done + QUEUES * HORIZON


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", help="a settings file, over the preset tasks")
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--episodes", type=int, default=20, help="of the evaluation")
    parser.add_argument("--run", default="pretrained", help="a run of allot's agent, to score beside it")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    scenario = allot_gym.Scenario(preset="tasks", config=args.config)
    network = Network(scenario)
    for step in train(network, scenario, args.steps, args.seed):
        print(f"step {step}", end="\r", flush=True)
    keywords: dict[str, Any] = {"episodes": args.episodes, "observation": "graph", "batched": True}
    print(allot_gym.evaluate(scenario, {"graph PPO": network.act}, runs=args.run, **keywords))


if __name__ == "__main__":
    main()
