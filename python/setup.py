"""Builds the Go library into the package. All else is in pyproject.toml."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

MODULE = Path(__file__).resolve().parent.parent


class BuildGo(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        # ctypes loads a library of any name, so one serves all systems.
        return os.path.join(*fullname.split(".")) + ".so"

    def build_extension(self, ext: Extension) -> None:
        if not (MODULE / "go.mod").exists():
            raise CompileError(
                "allot_gym builds only inside allot's repository: use pip install ./python, "
                "python -m build --wheel python, or a git URL with #subdirectory=python"
            )
        if shutil.which("go") is None:
            raise CompileError("building allot_gym needs Go and a C compiler, but there is no go on PATH")
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:  # takes the C header, which nobody needs
            built = Path(scratch, target.name)
            flags = ["-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"]
            command = ["go", "build", *flags, "-o", str(built), "./cmd/pythonlib"]
            if subprocess.call(command, cwd=MODULE, env={**os.environ, "CGO_ENABLED": "1"}) != 0:
                raise CompileError("go build failed, as told above; it needs a C compiler as well as Go")
            shutil.move(built, target)


class AnyPythonWheel(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        # The library does not link to Python, so only the platform matters.
        return "py3", "none", super().get_tag()[2]


setup(
    ext_modules=[Extension("allot_gym.liballot", sources=[])],
    cmdclass={"build_ext": BuildGo, "bdist_wheel": AnyPythonWheel},
)
