"""The tests need the package installed and the allot program on PATH."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

import allot_gym

TINY = """
pool: {cores: 6, bandwidth: 8, max_cores: 3, max_bandwidth: 4}
episode: {users: 20}
train: {steps: 2000, validations: 4, validation_episodes: 4}
"""


def pytest_configure(config: pytest.Config) -> None:
    # Go reads the environment once, when the library loads.
    cache = tempfile.TemporaryDirectory()
    config.add_cleanup(cache.cleanup)
    os.environ["ALLOT_CACHE"] = cache.name


def allot(*arguments: object) -> str:
    command = ["allot", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="session")
def config(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("scenario") / "tiny.yaml"
    path.write_text(TINY)
    return path


@pytest.fixture(scope="session")
def scenario(config: Path) -> allot_gym.Scenario:
    return allot_gym.Scenario(config=config)


@pytest.fixture(scope="session")
def run(config: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("runs") / "1"
    allot("train", "--config", config, "--out", folder)
    return folder
