"""The task model."""

import csv
import json
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from allot_gym import AllotEnv, AllotError, AllotVectorEnv, Scenario, evaluate, validate
from conftest import allot

SETTINGS = {
    "queue.decide": "tasks",
    "sites": "[{name: near, cores: 3, bandwidth: 4}, {name: far, cores: 6, bandwidth: 4, latency: 0.1}]",
    "episode.users": 8,
    "episode.warmup": 0,
}
FORK = {
    "name": "fork",
    "tasks": [
        {"id": "last", "work": 2, "output": 1},
        {"id": "read", "work": 1, "pin": "device"},
        {"id": "think", "work": 8, "pin": "edge", "input": 2},
    ],
    "edges": [{"from": "read", "to": "think", "data": 3}, {"from": "think", "to": "last", "data": 0}],
}
PINNED = {"name": "pinned", "tasks": [{"id": "only", "work": 1, "pin": "device"}]}


def earliest(state: Any) -> int:
    options = state.options()
    return options["action"][options["finish"].argmin()]


def greedy(_: Any, info: dict[str, Any]) -> Any:
    state = info["state"]
    return [earliest(one) for one in state] if isinstance(state, tuple) else earliest(state)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observation", ["flat", "graph"])
def test_gymnasium_accepts_it(observation: str) -> None:
    check_env(gymnasium.make("Allot-v0", settings=SETTINGS, observation=observation).unwrapped)


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(
    "more",
    [
        {},
        {"tasks.when": "ready", "runtime_noise": 0.3, "episode.warmup": 3, "users.devices": 4},
        {"holdout": 0.3},
    ],
)
def test_earliest_finish_scores_as_greedy_in_allot_eval(more: dict[str, Any], batched: bool) -> None:
    settings = SETTINGS | more
    keywords = {"baselines": [], "episodes": 6, "batched": batched, "with_state": True}
    report = evaluate(Scenario(settings=settings), {"mine": greedy}, **keywords).data
    sets = [f"--set={key}={value}" for key, value in settings.items()]
    expected = json.loads(allot("eval", *sets, "--policy=greedy", "--episodes=6", "--json"))
    for part in filter(None, [expected, expected.get("holdout")]):
        del part["rival"]
        part["policies"][0] |= {"name": "mine", "kind": "agent"}
    assert report == expected


def test_a_saved_score_joins_the_table(tmp_path: Path) -> None:
    evaluate(Scenario(settings=SETTINGS), {"mine": lambda *_: 1}, baselines=[]).save(tmp_path / "score.json")
    sets = [f"--set={key}={value}" for key, value in SETTINGS.items()]
    rows = json.loads(allot("eval", tmp_path / "score.json", *sets, "--policy=site:near", "--json"))[
        "policies"
    ]
    assert [row["name"] for row in rows] == ["mine", "site:near"]
    assert rows[0]["mean_cost"] == rows[1]["mean_cost"]


def test_rewards_add_up_to_the_cost_that_validate_gives() -> None:
    scenario = Scenario(settings=SETTINGS | {"train.validation_episodes": 1, "objective.energy_weight": 0.5})
    env, total, terminated = AllotEnv(scenario, phase="validation"), 0.0, False
    observation, info = env.reset(seed=0)
    while not terminated:
        assert observation in env.observation_space
        assert info["task"] == env.state.head()["task"]
        observation, reward, terminated, _, info = env.step(earliest(env.state))
        total += reward
    assert -total / 8 == pytest.approx(validate(scenario, greedy, with_state=True)["mean_cost"])
    assert (info["user"], observation.any(), len(env.state.options())) == (-1, False, 0)
    with pytest.raises(ResetNeeded):
        env.state.head()


def test_validate_adds_to_a_curve_and_to_no_other_file(tmp_path: Path) -> None:
    scenario, path = Scenario(settings=SETTINGS | {"train.validation_episodes": 2}), tmp_path / "curve.csv"
    rows = [{"step": s} | validate(scenario, lambda *_, s=s: s, curve=path, step=s) for s in (0, 1)]
    written = csv.DictReader(path.read_text().splitlines())
    assert [{key: float(value) for key, value in row.items()} for row in written] == rows
    path.write_text("notes")
    with pytest.raises(AllotError, match="not a curve"):
        validate(scenario, lambda *_: 0, curve=path, step=2)
    assert path.read_text() == "notes"


def test_the_mask_and_the_graph_view_follow_a_users_graph() -> None:
    scenario = Scenario(graphs=[FORK], settings=SETTINGS | {"platform.link_speed": 1})
    env = AllotEnv(scenario, observation="graph")
    view, info = env.reset(seed=0)

    def column(array: str, name: str) -> list[float]:
        return view[array][..., scenario.view_columns[array].index(name)].tolist()

    assert view in env.observation_space
    assert np.array_equal(view["flat"], AllotEnv(scenario).reset(seed=0)[0])
    assert info["action_mask"].tolist() == column("options", "allowed") == [False, True, True]
    assert view["edge_index"].tolist() == scenario.graph(0).edge_index.tolist()
    assert (view["order"].tolist(), view["task"].tolist()) == ([1, 2, 0, 3], [2])
    assert view["places"].tolist() == [-1, 0, -1, -1]
    assert column("tasks", "present") == [1, 1, 1, 0]
    assert column("tasks", "pinned_to_device") == column("tasks", "on_device") == [0, 1, 0, 0]
    assert column("tasks", "pinned_to_edge") == column("tasks", "current") == [0, 0, 1, 0]
    assert column("sites", "device") == [1, 0, 0]

    # A time t is shown as log2(1 + 4 t / bound), to within 0.09.
    state = env.state
    for shown, times in [
        (column("tasks", "work"), [2 / 4, 1 / 4, 8 / 4, 0]),
        (column("tasks", "input"), [0, 0, 2 / 4, 0]),
        (column("edges", "data"), [3 / 4, 0]),
        (column("options", "finish")[1:], state.options()["finish"] - state.now),
        (column("options", "tail")[1:], state.options()["tail"]),
        (column("sites", "committed"), state.places()["committed"]),
        (column("sites", "latency"), [0, 0, 0.1]),
    ]:
        assert shown == pytest.approx(np.log2(1 + 4 * np.array(times) / state.head()["bound"]), abs=0.09)

    finish = state.options()["finish"][0]
    view, *_, info = env.step(0)  # which the mask forbids
    assert view["places"].tolist() == [-1, 0, 1, -1]
    assert (state.tasks()["place"].tolist(), state.tasks()["finish"][2]) == ([-1, 0, 1], finish)
    assert (info["step"], info["task"], info["action_mask"].all()) == (1, 0, True)
    report = evaluate(scenario, {"unmasked": lambda _, info: int(info["task"] == 0)}, baselines="site:near")
    assert report.compare("unmasked", "site:near").mean == 0


def test_padding_touches_no_real_task() -> None:
    scenario = Scenario(settings=SETTINGS)
    views, infos = AllotVectorEnv(20, scenario, observation="graph").reset(seed=0)
    for i, index in enumerate(infos["graph"]):
        graph = scenario.graph(index)
        tasks, edges = len(graph.tasks), len(graph.edge_data)
        assert np.array_equal(views["edge_index"][i, :, :edges], graph.edge_index)
        assert (views["edge_index"][i, :, edges:] >= tasks).all()
        assert views["tasks"][i, :tasks, 0].all() and not views["tasks"][i, tasks:].any()
        assert views["edges"][i, :edges, 0].all() and not views["edges"][i, edges:].any()
    assert len({len(scenario.graph(index).edge_data) for index in infos["graph"]}) > 1


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("decide", "observation"), [("tasks", "flat"), ("tasks", "graph"), ("arrival", "flat")]
)
def test_the_vector_equals_gymnasiums_in_each_autoreset_mode(
    config: Path, mode: AutoresetMode, decide: str, observation: str
) -> None:
    settings = {"queue.decide": decide, "episode.max_queue": 2, "episode.users": 12, "arrivals.load": 0.9}
    keywords = {"scenario": Scenario(config=config, settings=settings), "observation": observation}
    played = []
    for envs in (
        gymnasium.make_vec("Allot-v0", 3, autoreset_mode=mode, **keywords),
        gymnasium.make_vec("Allot-v0", 3, "sync", {"autoreset_mode": mode}, **keywords),
    ):
        assert envs.metadata["autoreset_mode"] is mode
        steps, partly_ended = [envs.reset(seed=7)], False
        for actions in np.random.default_rng(0).integers(envs.single_action_space.n, size=(250, 3)):
            steps.append(envs.step(actions))
            ended = steps[-1][2] | steps[-1][3]
            partly_ended |= 0 < ended.sum() < 3
            if mode is AutoresetMode.DISABLED and ended.any():
                steps.append(envs.reset(options={"reset_mask": ended}))
        played.append(steps)
    assert partly_ended
    assert data_equivalence(*played, exact=True)


def test_without_autoreset_an_ended_queue_must_be_reset() -> None:
    envs = AllotVectorEnv(2, settings=SETTINGS, autoreset_mode="Disabled", max_episode_steps=1)
    envs.reset(seed=0)
    envs.step([0, 0])
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step([0, 0])


def test_a_scenario_without_a_choice_is_refused_but_its_rules_are_scored() -> None:
    scenario = Scenario(preset="cluster", settings={"queue.decide": "tasks", "episode.users": 8})
    for use in (AllotEnv, lambda s: AllotVectorEnv(2, s), lambda s: evaluate(s, {"mine": lambda *_: 1})):
        with pytest.raises(AllotError, match="no task has a choice"):
            use(scenario)
    assert evaluate(scenario, {}, baselines="greedy", episodes=2)["greedy"]["mean_response"] > 0


@pytest.mark.parametrize("batched", [False, True])
def test_episodes_without_a_decision_are_passed_over_but_scored(batched: bool) -> None:
    scenario = Scenario(graphs=[FORK, PINNED], settings=SETTINGS | {"episode.users": 1})
    env = AllotEnv(scenario)
    assert {env.reset(seed=seed)[1]["graph"] for seed in range(20)} == {0}
    report = evaluate(
        scenario, {"mine": greedy}, baselines="greedy", with_state=True, batched=batched, keep_users=True
    )
    assert np.array_equal(report.users("mine"), report.users("greedy"))
    assert set(report.users("mine")["graph"].flat) == {0, 1}


def test_what_only_the_other_model_has_is_refused(scenario: Scenario) -> None:
    env = AllotEnv(settings=SETTINGS)
    env.reset(seed=0)
    assert [env.scenario.site(action) for action in range(3)] == [None, 0, 1]
    for use, cause in [
        (lambda: env.scenario.action(1, 1), "no grants"),
        (env.state.bookings, "has no bookings"),
        (lambda: env.step(3), "0 to 2"),
        (lambda: AllotEnv(scenario, observation="graph"), "needs the task model"),
        (lambda: AllotEnv(scenario, observation="graf"), "flat or graph"),
    ]:
        with pytest.raises(AllotError, match=cause):
            use()
