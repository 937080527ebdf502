"""Running MediaPipe's face networks on LiteRT."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from whichside.gaze import models
from whichside.gaze.picture import Image
from whichside.gaze.surgery import cut_attention

DIM_LEVEL = 90  # a cut whose mean is below this is brightened: the networks know well-lit faces
MAX_GAIN = 6.0

_lock = threading.RLock()  # an interpreter holds its tensors, so it serves one thread at a time
_networks: dict[str, tuple[Interpreter, list[int], list[int]]] = {}


def load_networks() -> None:
    """Fetch or check the models and make them ready. No thread starts, so a fork may follow."""
    with _lock:
        if not _networks:
            folder = models.ensure_models()
            contents = {model: (folder / model).read_bytes() for model in models.SHA256}
            contents |= cut_attention(contents.pop(models.ATTENTION))
            _networks.update({name: _load(content) for name, content in contents.items()})


def scaled(rgb: Image, darkest: float = 0.0) -> Image:
    """Turn RGB bytes into a network's input, which runs from `darkest` to 1."""
    level = sum(cv2.mean(rgb)[:3]) / 3
    if level < DIM_LEVEL:
        rgb = cv2.convertScaleAbs(rgb, alpha=DIM_LEVEL / max(level, DIM_LEVEL / MAX_GAIN))
    values = np.multiply(rgb, (1 - darkest) / 255, dtype=np.float32)
    return values + darkest if darkest else values


def run_network(name: str, *inputs: Image) -> list[Image]:
    """Return a network's outputs, flattened."""
    with _lock:
        load_networks()
        interpreter, inlets, outlets = _networks[name]
        for inlet, values in zip(inlets, inputs, strict=True):
            interpreter.set_tensor(inlet, values[None])
        interpreter.invoke()
        return [interpreter.get_tensor(outlet).ravel() for outlet in outlets]


def _load(content: bytes) -> tuple[Interpreter, list[int], list[int]]:
    with _native_messages_hidden():
        interpreter = Interpreter(model_content=content, num_threads=1)
        interpreter.allocate_tensors()
    inlets = [tensor["index"] for tensor in interpreter.get_input_details()]
    return interpreter, inlets, [tensor["index"] for tensor in interpreter.get_output_details()]


@contextmanager
def _native_messages_hidden() -> Iterator[None]:
    """LiteRT announces itself on standard error, and has no setting against it."""
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)
