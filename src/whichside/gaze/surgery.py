"""Cutting the attention mesh into two networks that LiteRT can run.

Between its face mesh and its eye networks lie operators that only MediaPipe has. They cut out each
eye, which `attention` does instead. The tensors' numbers hold because the model's hash is checked.
"""

from typing import Any

import flatbuffers
from ai_edge_litert import schema_py_generated as schema

FACE_PART, EYES_PART = "attention: face", "attention: eyes"

_TENSORS = {
    # From the picture to the mesh, the features, and whether there is a face.
    FACE_PART: ([0], [719, 35, 710]),
    # From each eye's features to the points around it and to its iris.
    EYES_PART: ([200, 201], [700, 703, 704, 707]),
}


def cut_attention(content: bytes) -> dict[str, bytes]:
    """Return each part as a model of its own."""
    model = schema.Model.GetRootAs(content)
    operators = [
        model.Subgraphs(0).Operators(i) for i in range(model.Subgraphs(0).OperatorsLength())
    ]
    return {name: _part(model, operators, *tensors) for name, tensors in _TENSORS.items()}


def _part(model: Any, operators: list[Any], inlets: list[int], outlets: list[int]) -> bytes:
    """Build a model of only what leads from the inlets to the outlets, with tensors renumbered."""
    graph, whole = schema.SubGraphT(), model.Subgraphs(0)
    numbers = {tensor: number for number, tensor in enumerate(inlets + outlets)}
    graph.inputs, graph.outputs = ([numbers[t] for t in ends] for ends in (inlets, outlets))
    graph.operators = []
    for operator in reversed(operators):
        if (made := operator.Outputs(0)) in numbers and made not in inlets:
            kept = schema.OperatorT.InitFromObj(operator)
            kept.inputs = [numbers.setdefault(t, len(numbers)) for t in kept.inputs.tolist()]
            kept.outputs = [numbers[made]]
            graph.operators.insert(0, kept)
    graph.tensors = [schema.TensorT.InitFromObj(whole.Tensors(tensor)) for tensor in numbers]

    part = schema.ModelT()
    part.version, part.subgraphs, part.buffers = model.Version(), [graph], [schema.BufferT()]
    for tensor in graph.tensors:
        weights, tensor.buffer = model.Buffers(tensor.buffer), 0
        tensor.name = tensor.quantization = None
        if weights.DataLength():
            tensor.buffer = len(part.buffers)
            part.buffers.append(schema.BufferT.InitFromObj(weights))
    codes = (model.OperatorCodes(i) for i in range(model.OperatorCodesLength()))
    part.operatorCodes = [schema.OperatorCodeT.InitFromObj(code) for code in codes]
    builder = flatbuffers.Builder(4 << 20)
    builder.Finish(part.Pack(builder), b"TFL3")
    return bytes(builder.Output())
