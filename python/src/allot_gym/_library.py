"""Loads the Go library and calls it. cmd/pythonlib is the other side."""

import base64
import ctypes
import json
import os
import sys
import warnings
import weakref
from ctypes import c_char_p, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Records: TypeAlias = NDArray[Any]
"""A structured array: ``records["cost"]`` is a column."""


class AllotError(ValueError):
    """allot refused a setting, a file or an action."""


class GoPanicError(RuntimeError):
    """A bug in allot. The message has Go's stack."""


class ForkError(RuntimeError):
    """The process is a fork of one that had already used allot_gym."""


_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "allot_free": (None, [c_void_p]),
    "allot_release": (c_void_p, [c_size_t]),
    "allot_start": (c_size_t, [c_char_p]),
    "allot_wait": (c_void_p, [c_size_t, c_int64]),
    "allot_batch": (c_void_p, [c_size_t, c_char_p, c_int64, c_int64, *[c_void_p] * 4]),
    "allot_reset": (c_void_p, [c_size_t, c_int64, c_uint64, c_int64]),
    "allot_next": (c_void_p, [c_size_t, c_int64]),
    "allot_step": (c_void_p, [c_size_t]),
    "allot_state": (c_void_p, [c_size_t, c_int64, c_int64, c_void_p, c_int64, c_void_p]),
}
_TURN_MS = 50  # the longest that Ctrl-C goes unnoticed

_library: Any = None
_forked = False


def go() -> Any:
    """Return the library. It loads on first use, so a fork before that does no harm."""
    global _library
    if _forked:
        raise ForkError(
            "allot_gym cannot run in a forked child of a process that has used it, as Go's threads do "
            'not survive a fork; use spawn: multiprocessing.get_context("spawn"), '
            'AsyncVectorEnv(..., context="spawn") or SubprocVecEnv(..., start_method="spawn")'
        )
    if _library is None:
        _library = _load()
    return _library


def _load() -> Any:
    path = str(Path(__file__).with_name("liballot.so"))
    # Short calls keep the GIL, so that no two threads are in one environment at once.
    library: Any = ctypes.PyDLL(path)
    library.allot_wait = ctypes.CDLL(path).allot_wait
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _after_fork() -> None:
    global _forked
    _forked = _library is not None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)


def read(pointer: int | None) -> dict[str, Any]:
    """Decode and free a reply, pass on its notes, and raise its error."""
    if pointer is None:
        return {}
    try:
        reply: dict[str, Any] = json.loads(ctypes.string_at(pointer))
    finally:
        go().allot_free(pointer)
    for line in reply.get("notes", "").splitlines():
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), stacklevel=2)
        else:
            print(line, file=sys.stderr)
    if "panic" in reply:
        raise GoPanicError(reply["panic"])
    if "error" in reply:
        raise AllotError(reply["error"])
    return reply


def ask(**request: Any) -> Any:
    """Run a request that may take long. Ctrl-C cancels it."""
    job = go().allot_start(json.dumps(request).encode())
    try:
        while "pending" in (reply := read(go().allot_wait(job, _TURN_MS))):
            pass
        return reply["value"]
    finally:
        release(job)


def record_type(columns: dict[str, Any]) -> np.dtype[Any]:
    """Return the type of the records whose columns Go has named."""
    return np.dtype([(name, "i8") for name in columns["ints"]] + [(name, "f8") for name in columns["floats"]])


def records(arrays: dict[str, Any], row: str) -> Records:
    """Return one policy's records from Go's Arrays."""
    return np.frombuffer(bytearray(base64.b64decode(arrays["rows"][row])), record_type(arrays))


def release_with(owner: object, handle: int) -> None:
    """Let go of a Go object when its owner is collected."""
    finalizer: Any = weakref.finalize(owner, release, handle)
    finalizer.atexit = False  # other exit handlers may still use the owner


def release(handle: int) -> None:
    if not _forked:
        read(go().allot_release(handle))
