"""Opens a head, of this release or an earlier one, with today's inputs and outputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jianbao.ml.arrays import Floats
from jianbao.ml.neural.layout import untaught_logits
from jianbao.ml.neural.session import open_session


class Head:
    """An earlier release's head may take fewer inputs, and lacks the last outputs."""

    def __init__(self, path: Path, threads: int) -> None:
        self._session = open_session(path, threads)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._untaught = untaught_logits()[None]

    def _run(self, inputs: Mapping[str, NDArray[Any]], output: str) -> Floats:
        given = {name: inputs[name][:, None] for name in self._inputs}
        result: Floats = self._session.run([output], given)[0][:, 0]
        return result

    def logits(self, inputs: Mapping[str, NDArray[Any]]) -> Floats:
        own = self._run(inputs, "logits")
        return np.hstack([own, self._untaught[:, own.shape[1] :].repeat(len(own), axis=0)])

    def states(self, inputs: Mapping[str, NDArray[Any]]) -> Floats:
        return self._run(inputs, "hidden")
