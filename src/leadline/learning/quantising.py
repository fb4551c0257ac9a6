"""An ONNX graph in 8 bits, which runs several times as fast. It needs the extra `train`."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from onnxruntime import quantization

from leadline.model.soundings import Array


class _Examples:
    def __init__(self, name: str, examples: Iterable[Array]) -> None:
        self._batches: Iterator[dict[str, Array]] = ({name: one[None]} for one in examples)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._batches, None)


def quantised(graph: bytes, name: str, examples: Iterable[Array], exact_nodes: Sequence[str] = ()) -> bytes:
    """`examples` of the input `name` show the range of values that each layer must hold."""
    with tempfile.TemporaryDirectory() as folder:
        exact, rounded = Path(folder, "exact.onnx"), Path(folder, "rounded.onnx")
        exact.write_bytes(graph)
        # It advises on options through the root logger, which would then keep a handler of its own.
        logging.disable(logging.WARNING)
        logging.root.addHandler(quiet := logging.NullHandler())
        try:
            quantization.quantize_static(
                exact,
                rounded,
                _Examples(name, examples),
                per_channel=True,
                # Processors without VNNI overflow on full 8-bit weights.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                nodes_to_exclude=list(exact_nodes),
                op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool", "Resize"],
            )
        finally:
            logging.root.removeHandler(quiet)
            logging.disable(logging.NOTSET)
        return rounded.read_bytes()
