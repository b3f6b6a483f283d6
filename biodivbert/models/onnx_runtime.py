"""The int8 model on the CPU."""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from biodivbert.core.cores import usable_cores
from biodivbert.core.errors import UsageError
from biodivbert.models.folder import INT8_GRAPH, INT8_WEIGHTS, RELATION_WEIGHTS, STATES_OUTPUT, ModelFolder
from biodivbert.models.runtime import Outputs, Row, thread_pool

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library is imported

import onnxruntime

onnxruntime.disable_telemetry_events()

_BATCH_PIECES = 256  # more would not fit a core's cache


class OnnxRuntime:
    """Runs rows of one length together, on a thread a core. There is no padding, and no row affects another.

    A short row alone would spend most of its time fetching the weights.
    """

    chunk_pieces = 16384

    def __init__(self, folder: ModelFolder) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan for each row length would cost memory and save nothing
        options.log_severity_level = 4
        try:
            # In the Hub's cache each file is a link into another folder, which ONNX Runtime refuses to follow.
            names = [name for name in (INT8_WEIGHTS, RELATION_WEIGHTS) if (folder.path / name).is_file()]
            weights = [np.memmap(folder.path / name, mode="r") for name in names]
            options.add_external_initializers_from_files_in_memory(names, weights, list(map(len, weights)))
            self._session = onnxruntime.InferenceSession(
                folder.path / INT8_GRAPH, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # its errors share no base class
            raise UsageError(f"{folder.name} has a damaged int8 model: {error}") from None
        self._outputs = [output.name for output in self._session.get_outputs()]
        # A classifier's last products have one line a row, and a single line is summed in another order.
        self._batch_pieces = _BATCH_PIECES if folder.has_head("TokenClassification") else 0

    def start(self, rows: Sequence[Row]) -> Iterator[Outputs]:
        batches: list[list[Row]] = []
        filling: dict[int, int] = {}  # for each length, its batch that has room
        places = []
        for row in rows:
            number = filling.get(len(row))
            if number is None or len(row) * (len(batches[number]) + 1) > self._batch_pieces:
                number = filling[len(row)] = len(batches)
                batches.append([])
            places.append((number, len(batches[number])))
            batches[number].append(row)
        pool = thread_pool(os.getpid(), usable_cores())
        wanted = [name for name in self._outputs if name != STATES_OUTPUT]
        runs = [pool.submit(self._session.run, wanted, {"input_ids": np.array(batch, np.int64)}) for batch in batches]
        return ([array[index] for array in runs[number].result()] for number, index in places)

    def states(self, row: Row) -> np.ndarray | None:
        """The encoder's last layer for each piece, if the graph gives it."""
        if STATES_OUTPUT not in self._outputs:
            return None
        states: np.ndarray = self._session.run([STATES_OUTPUT], {"input_ids": np.array([row], np.int64)})[0][0]
        return states
