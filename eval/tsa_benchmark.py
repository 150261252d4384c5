"""Times TSA: a build, both measures on WordSim-353, and the DTW kernel beside dtaidistance's."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from dtaidistance import dtw
from measuring import hardware, measure, write_pairs, write_table

from esa_lucene.evaluation import load_dataset
from tsa import TSA
from tsa.dtw import warping_costs

TSA_COMMAND = [sys.executable, "-m", "tsa"]


def best_of_five(job: Callable[[], Any]) -> float:
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def kernel_row(model: Path, band: int) -> list[str]:
    """One thread each, on the monthly series of two words' concepts."""
    tsa = TSA.open(model, bin="month", concepts=100)
    supports = tsa.supports(["war", "peace"])
    x, y = (tsa.series.shares(tsa.stored.rows[word.concepts]).toarray() for word in supports)
    both, block = np.vstack([x, y]), ((0, len(x)), (len(x), len(x) + len(y)))

    def ours() -> np.ndarray:
        return warping_costs(x, y, np.ones(x.shape[1]), band)

    def theirs() -> Any:
        return dtw.distance_matrix_fast(
            both, window=band + 1, block=block, compact=True, parallel=False
        )

    np.testing.assert_allclose(np.sqrt(ours()).ravel(), theirs(), atol=1e-9)
    our_time, their_time = best_of_five(ours), best_of_five(theirs)
    return [
        f"DTW kernel, {len(x)} by {len(y)} series of {x.shape[1]} months, band {band}, one thread",
        f"{our_time * 1000:.0f} ms; dtaidistance's C code {their_time * 1000:.0f} ms, "
        f"{their_time / our_time:.1f} times as long",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--dated", "--index", "--gold"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("eval/results/speed.md"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        model = Path(work, "model")
        pairs = write_pairs(Path(work, "pairs.tsv"), load_dataset("wordsim353", options.gold).pairs)
        score = ["score", "--pairs", pairs, "--model", model, "--concepts", 100]
        commands: dict[str, list[Any]] = {
            "`tsa build`": ["build", options.dated, "--index", options.index, "--out", model],
            "WordSim-353, 100 concepts, correlation on days, shifts to 7": [*score, "--shift", 7],
            "WordSim-353, 100 concepts, DTW on months, band 3": [
                *score,
                "--measure",
                "dtw",
                "--bin",
                "month",
            ],
        }
        rows = [
            [label, f"{measure([*TSA_COMMAND, *arguments]).seconds:.1f} s, whole command"]
            for label, arguments in commands.items()
        ]
        rows += [kernel_row(model, band) for band in (3, 12)]
    note = f"Written by `eval/tsa_benchmark.py` in one run, on {options.dated.name}. {hardware()}."
    write_table(options.out, "TSA", note, ["Work", "Time"], rows)


if __name__ == "__main__":
    main()
