"""Graphs from memory."""

import json
import pickle
from pathlib import Path
from typing import Any

import gymnasium
import networkx as nx
import numpy as np
import pytest

from allot_gym import AllotError, Scenario

PAIR = {
    "name": "pair",
    "deadline": 30,
    "tasks": [{"id": "0", "work": 1, "pin": "device"}, {"id": "1", "work": 8, "input": 2, "output": 3}],
    "edges": [{"from": "0", "to": "1", "data": 0.5}],
}


def digraph() -> nx.DiGraph:
    graph = nx.DiGraph(name="pair", deadline=30)
    graph.add_node(0, work=np.int64(1), pin="device", color="red")
    graph.add_node(1, work=np.float32(8), input=2, output=3)
    graph.add_edge(0, 1, data=0.5)
    return graph


def test_memory_gives_the_scenario_of_the_file(config: Path, tmp_path: Path) -> None:
    source = {"config": config, "settings": {"platform.link_speed": 10}}

    def saved(scenario: Scenario) -> Any:
        scenario.save_graphs(tmp_path / "saved.json")
        return json.loads((tmp_path / "saved.json").read_text()), scenario.graph(0).run_time.tolist()

    (tmp_path / "pair.json").write_text(json.dumps(PAIR))
    expected = saved(Scenario(**source, graphs=tmp_path / "pair.json"))
    assert expected[0] == [PAIR]
    for graphs in (PAIR, [PAIR], digraph(), (digraph(),)):
        assert saved(gymnasium.make("Allot-v0", **source, graphs=graphs).unwrapped.scenario) == expected
    graph = digraph()
    scenario = Scenario(**source, graphs=graph)
    graph.nodes[1]["work"] = 100
    assert saved(pickle.loads(pickle.dumps(scenario))) == expected


def test_files_dictionaries_and_node_link_data_mix(config: Path, tmp_path: Path) -> None:
    (tmp_path / "pair.json").write_text(json.dumps(PAIR))
    weighted = nx.DiGraph()
    weighted.add_node("a", weight=7)
    graphs = [tmp_path / "pair.json", {"tasks": [{"id": "a", "work": 1}]}, nx.node_link_data(weighted)]
    scenario = Scenario(config=config, graphs=graphs)
    assert scenario.graph_names == ("pair", "graph-1", "graph-2")
    assert scenario.graph(2).tasks[0, 0] == 7


def with_edge(parent: int, child: int, **values: float) -> nx.DiGraph:
    graph = digraph()
    graph.clear_edges()
    graph.add_edge(parent, child, **values)
    return graph


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (digraph().to_undirected(), "undirected"),
        (with_edge(1, 2), "node 2 has no work"),
        (with_edge(0, 1, weight=3), "no data"),
        (with_edge(1, 1), "itself|cycle"),
        (with_edge(0, 1, data=float("nan")), "Out of range"),
        ({"tasks": [{"id": "a", "work": -1}]}, "work"),
        ({"tasks": [{"id": "a", "work": {1}}]}, "set"),
        ({}, ""),
    ],
)
def test_a_bad_graph_is_named_by_its_place(graph: Any, cause: str) -> None:
    with pytest.raises(AllotError, match=f"^graph-1:.*({cause})"):
        Scenario(graphs=[PAIR, graph])
