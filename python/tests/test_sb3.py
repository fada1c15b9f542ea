from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

from allot_gym import Scenario, evaluate
from allot_gym.sb3 import AllotVecEnv

torch.set_num_threads(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", ["default", "tasks"])
def test_sb3_accepts_it(config: Path, preset: str) -> None:
    check_env(gymnasium.make("Allot-v0", preset=preset, config=config))


def test_sb3_takes_the_graph_view_and_logs_its_episodes(config: Path) -> None:
    envs = AllotVecEnv(2, preset="tasks", config=config, observation="graph", max_episode_steps=20)
    model = PPO("MultiInputPolicy", VecNormalize(VecMonitor(envs), norm_obs=False), n_steps=64).learn(128)
    assert [episode["l"] for episode in model.ep_info_buffer] == [20] * 6
    assert all(episode["r"] < 0 for episode in model.ep_info_buffer)


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize("algorithm", ["dqn", "ppo"])
def test_sb3_learns_to_beat_random_grants(config: Path, algorithm: str) -> None:
    scenario = Scenario(config=config, settings={"episode": {"users": 200, "max_queue": 10}})
    envs = make_vec_env("Allot-v0", 4, env_kwargs={"scenario": scenario})
    common = {"gamma": 0.8, "learning_rate": 2e-3, "seed": 0}
    if algorithm == "dqn":
        model = DQN("MlpPolicy", envs, train_freq=1, target_update_interval=200, buffer_size=6000, **common)
    else:
        model = PPO("MlpPolicy", envs, n_steps=128, batch_size=128, **common)
    model.learn(6000)
    policies = {algorithm: lambda observations, _: model.predict(observations, deterministic=True)[0]}
    report = evaluate(scenario, policies, baselines=["random"], episodes=20, batched=True)
    assert report[algorithm]["versus_rival"]["verdict"] == "better"


def test_a_spawned_worker_equals_a_local_environment(scenario: Scenario) -> None:
    worker = SubprocVecEnv([lambda: gymnasium.make("allot_gym:Allot-v0", scenario=scenario)], "spawn")
    local = gymnasium.make("Allot-v0", scenario=scenario)
    try:
        worker.seed(3)
        assert (worker.reset()[0] == local.reset(seed=3)[0]).all()
        assert worker.step([5])[1][0] == pytest.approx(local.step(5)[1])
        assert (worker.env_method("action_masks")[0] == local.unwrapped.action_masks()).all()
    finally:
        worker.close()


@pytest.mark.parametrize("preset", ["default", "booking", "classic", "tasks"])
def test_the_adapter_equals_sb3s_own_vector_through_resets(config: Path, preset: str) -> None:
    scenario = Scenario(preset=preset, config=config, settings={"episode.max_queue": 3, "arrivals.load": 0.9})
    limit, keywords = (90, {"observation": "graph"}) if preset == "tasks" else (15, {})
    ours = AllotVecEnv(3, scenario, max_episode_steps=limit, **keywords)
    theirs = DummyVecEnv([lambda: gymnasium.make("Allot-v0", limit, scenario=scenario, **keywords)] * 3)
    assert ours.has_attr("action_masks")
    assert all(map(callable, ours.get_attr("action_masks")))  # how older MaskablePPO asks, before a reset
    assert not ours.has_attr("absent")
    plain = dict if preset == "tasks" else np.asarray  # theirs is an OrderedDict
    played = []
    for envs in (ours, theirs):
        envs.seed(5)
        envs.set_options([{}, {"episode": 2}, {}])
        steps = [plain(envs.reset())]
        for actions in np.random.default_rng(0).integers(scenario.actions, size=(200, 3)):
            observations, *rest = envs.step(actions)
            steps.append(
                (plain(observations), *rest, list(envs.reset_infos), envs.env_method("action_masks"))
            )
        played.append([*steps, [mask() for mask in envs.get_attr("action_masks", [2, 0])]])
    assert data_equivalence(*played, exact=True)
    assert any(0 < step[2].sum() < 3 for step in played[0][1:-1])
