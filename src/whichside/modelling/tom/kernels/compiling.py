"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {"error_model": "numpy"}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:8]


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls, and cache it on disk.

    Numba notices edits to a function's own file only. Naming the cache after all the kernels'
    sources keeps it from serving an old copy of a helper from another file.
    """
    function.__qualname__ += f"_{_DIGEST}"
    return numba.njit(cache=True, **_OPTIONS)(function)


def helper[F: Callable[..., Any]](function: F) -> F:
    """Compile a function into the kernels that call it."""
    return register_jitable(**_OPTIONS)(function)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Copy a function into its callers, so that a loop around it can become vector code."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)
