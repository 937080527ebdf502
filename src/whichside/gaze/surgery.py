"""Cutting the attention mesh into two networks that LiteRT can run.

Between its face mesh and its eye networks lie operators that only MediaPipe has. They cut out each
eye, which `attention` does instead. The tensors' numbers hold because the model's hash is checked.

A model is a FlatBuffer. Each part is a copy of it with three lists changed, since unpacking the
whole and building it again would take as long as coding a clip.
"""

import struct

from flatbuffers.table import Table

FACE_PART, EYES_PART = "attention: face", "attention: eyes"

_TENSORS = {
    # From the picture to the mesh, the features, and whether there is a face.
    FACE_PART: ([0], [719, 35, 710]),
    # From each eye's features to the points around it and to its iris.
    EYES_PART: ([200, 201], [700, 703, 704, 707]),
}
# Fields of TFLite's schema: of a model, of a graph or an operator, and of a graph.
SUBGRAPHS, INPUTS, OUTPUTS, OPERATORS = 8, 6, 8, 10


def cut_attention(content: bytes) -> dict[str, bytes]:
    """Return each part as a model of its own."""
    return {name: _part(bytearray(content), *tensors) for name, tensors in _TENSORS.items()}


def _part(content: bytearray, inlets: list[int], outlets: list[int]) -> bytes:
    """Keep only the operators that lead from the inlets to the outlets."""
    (graph,) = _tables(Table(content, *struct.unpack_from("<I", content)), SUBGRAPHS)
    needed, kept = set(outlets), list[Table]()
    for operator in reversed(_tables(graph, OPERATORS)):
        if (made := _numbers(operator, OUTPUTS)[0]) in needed and made not in inlets:
            needed.update(_numbers(operator, INPUTS))
            kept.insert(0, operator)
    # A list is its length and then its items. A link is the distance forwards to its target.
    start = graph.Vector(graph.Offset(OPERATORS))
    links = [operator.Pos - (start + 4 * index) for index, operator in enumerate(kept)]
    struct.pack_into(f"<{1 + len(links)}I", content, start - 4, len(links), *links)
    content += bytes(-len(content) % 4)
    for field, tensors in ((INPUTS, inlets), (OUTPUTS, outlets)):
        link = graph.Pos + graph.Offset(field)
        struct.pack_into("<I", content, link, len(content) - link)
        content += struct.pack(f"<{1 + len(tensors)}I", len(tensors), *tensors)
    return bytes(content)


def _tables(owner: Table, field: int) -> list[Table]:
    start, count = owner.Vector(owner.Offset(field)), owner.VectorLen(owner.Offset(field))
    return [Table(owner.Bytes, owner.Indirect(start + 4 * index)) for index in range(count)]


def _numbers(owner: Table, field: int) -> tuple[int, ...]:
    at = owner.Offset(field)
    return struct.unpack_from(f"<{owner.VectorLen(at)}i", owner.Bytes, owner.Vector(at))
