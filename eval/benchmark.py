"""Times every command, Python method and route in a new process, on a small and a large input.

Run it on a quiet Linux machine, with the `benchmark` dependency group. Each part rewrites its own
section of the results.
"""

import argparse
import json
import os
import random
import shlex
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import serving
from measuring import ESA, Cost, Row, distinct_pairs, hardware, measure, write_pairs, write_table
from xopen import xopen

TSA = [sys.executable, "-m", "tsa"]
LABELS = ("war", "politics", "sport", "business", "disaster", "science")
HEADER = ["Work", "Input", "Small", "Large", "Growth", "Peak memory", "Peers, on the large input"]


class Inputs(NamedTuple):
    """Files of one size. The items are news sentences, on which no setting of ESA was chosen."""

    folder: Path
    scale: int

    def items(self, count: int) -> Path:
        """A table of `count` times `scale` items."""
        return self.folder / f"{count * self.scale}.jsonl"

    def pairs(self, count: int) -> Path:
        return self.folder / f"{count * self.scale}.tsv"

    def made(self, name: str) -> Path:
        return self.folder / f"{name}-{self.scale}"


def row(work: str, size: str, costs: list[Cost], peers: dict[str, float] | None = None) -> Row:
    """`peers` has their seconds on the last input."""
    small, large = costs[0].seconds, costs[-1].seconds
    ratios = (f"{name}: {theirs / large:.3g} times ours" for name, theirs in (peers or {}).items())
    grown = [f"{large:.3g} s", f"{large / small:.1f}"] if costs[1:] else ["", ""]
    memory = f"{costs[-1].peak_bytes / 1e9:.2f} GB"
    return [work, size, f"{small:.3g} s", *grown, memory, "; ".join(ratios)]


def tenfold(count: int, noun: str) -> str:
    return f"{count:,} and {10 * count:,} {noun}"


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.corpus, self.oracle, self.work = options.corpus, options.oracle, options.work
        self.dated, self.dump = options.dated, options.dump
        self.part = min(self.corpus.glob("*.xz"))
        self.tuned, self.paper = self.work / "tuned", self.work / "paper"
        os.environ["ESA_INDEX"] = str(self.tuned)

    def builds(self) -> Iterator[Row]:
        """Builds"""
        cache = {"ESA_CACHE": str(self.work / f"cache-{os.getpid()}"), "ESA_INDEX": ""}
        first = ["env", *map("=".join, cache.items()), *ESA, "score", "car", "train"]
        yield row("The first `esa score`, which builds the starter", "", [measure(first)])
        for recipe, out in {"paper": self.paper, "tuned": self.tuned}.items():
            options = ["--wikipedia", "--recipe", recipe, "--k", 200, "--out", out]
            costs = [measure([*ESA, "build", own, *options]) for own in (self.part, self.corpus)]
            peers = {"Lucene 3.6": self._oracle_build()} if recipe == "paper" else {}
            yield row(
                f"`esa build --recipe {recipe}`", "A tenth of the corpus, and all", costs, peers
            )
        build = [*ESA, "build", self.dump, "--k", 200, "--out", self.work / "dump"]
        yield row("`esa build` of MediaWiki XML", self.dump.name, [measure(build)])

    def paper_scores(self) -> Iterator[Row]:
        """The `paper` recipe"""
        for noun, pairs in distinct_pairs(self.part).items():
            costs = []
            for some in (pairs[: len(pairs) // 10], pairs):
                file = write_pairs(self.work / "pairs.tsv", some)
                costs.append(measure([*ESA, "score", "--pairs", file, "--index", self.paper]))
            theirs = measure([self.oracle, "score", self.work / "oracle"], file).seconds
            size = tenfold(len(pairs) // 10, noun)
            yield row("`esa score --pairs`", size, costs, {"Lucene 3.6": theirs})

    def commands(self) -> Iterator[Row]:
        """Commands"""
        labels = [word for label in LABELS for word in ("--label", label)]
        examples = ["--examples", self.work / "examples.jsonl"]
        a, b = self._texts[:2]
        for call in (["info"], ["score", "car", "train"], ["explain", a, b], ["tag", a]):
            yield row(f"`esa {call[0]}`", "One call", [measure([*ESA, *call])])
        for name, count, noun, words in [
            ("score --pairs", 2000, "pairs", lambda own: [own.pairs(2000)]),
            ("eval", 500, "pairs", lambda own: [own.pairs(500)]),
            ("concepts --file", 1500, "items", lambda own: [own.items(1500)]),
            ("tag --file", 1500, "items", lambda own: [own.items(1500)]),
            ("classify --file", 1500, "items", lambda own: [own.items(1500), *labels]),
            ("classify --adapt --file", 1500, "items", lambda own: [own.items(1500), *labels]),
            (
                "classify",
                1500,
                "items, with examples",
                lambda own: ["--file", own.items(1500), *examples],
            ),
        ]:
            yield row(f"`esa {name}`", tenfold(count, noun), self._both(ESA, name, words))

    def collections(self) -> Iterator[Row]:
        """Commands on collections"""
        size, queries = tenfold(16_000, "items"), self._sizes[0].items(500)
        measure(["rm", "-rf", *(own.made("items") for own in self._sizes)])
        made = self._both(
            ESA, "collect", lambda own: [own.items(16_000), "--out", own.made("items")]
        )
        yield row("`esa collect`", size, made)
        asked: dict[str, list[Any]] = {
            "search": ["search", "flood damage"],
            "search --where": ["search", "flood damage", "--where", "date>=2020"],
            "search --like": ["search", "--like", "7"],
            "search --queries`, 500 of them, `--json": ["search", "--queries", queries, "--json"],
            "cluster": ["cluster"],
            "overview --by date": ["overview", "--by", "date"],
            "duplicates": ["duplicates"],
        }
        for shown, words in asked.items():
            costs = [
                measure([*ESA, *words, "--collection", own.made("items")]) for own in self._sizes
            ]
            yield row(f"`esa {shown}`", size, costs)

    def long_documents(self) -> Iterator[Row]:
        """A collection of the corpus"""
        out, costs = self.work / "articles", []
        for source in (self.part, self.corpus):
            measure(["rm", "-rf", out])
            costs.append(measure([*ESA, "collect", source, "--out", out]))
        yield row("`esa collect`", "A tenth of the corpus, and all", costs)
        turns = self._job("beside_bm25s", out, self.corpus, self._sizes[1].items(500))
        for work, (ours, theirs) in json.loads(turns.output).items():
            yield [work, "", "", f"{ours:.2f} ms", "", "", f"bm25s: {theirs / ours:.2f} times ours"]

    def time_commands(self) -> Iterator[Row]:
        """Commands about time"""
        size = tenfold(16_000, "items")
        made = self._both(TSA, "build", lambda own: [own.items(16_000), "--out", own.made("model")])
        yield row("`tsa build`", size, made)
        for words in (
            "series covid", "bursts", "bursts earthquake", "related earthquake",
            "passages earthquake", "periods war peace", "score war peace", "explain war peace",
            "score war peace --measure dtw --bin month", "plot war peace --out",
        ):  # fmt: skip
            given = [*words.split(), *[self.work / "plot.png"] * words.endswith("--out")]
            costs = [measure([*TSA, *given, "--model", own.made("model")]) for own in self._sizes]
            yield row(f"`tsa {words}`", size, costs)

    def python(self) -> Iterator[Row]:
        """Python"""
        for shown, job, count, noun, peers in [
            ("ESA.transform", "transform", 1500, "items", ("MiniLM", "WordLlama")),
            ("ESA.transform", "documents", 100, "texts of ten items", ("MiniLM", "WordLlama")),
            ("ESA.score_pairs", "score_pairs", 500, "pairs", ("MiniLM", "WordLlama")),
            ("ESA.pairwise", "pairwise", 150, "items", ("MiniLM",)),
            ("ESA.relatedness", "relatedness", 50, "calls", ()),
            ("ESA.explain", "explain", 10, "calls", ()),
            ("ESA.concepts", "concepts", 50, "calls", ()),
            ("ESAVectorizer.transform", "vectorizer", 1500, "items", ()),
            ("tag", "tags", 1500, "items", ()),
            ("classify", "labels", 1500, "items", ()),
            ("Collection.search", "search", 10, "calls", ()),
            ("Collection.like", "like", 10, "calls", ()),
            ("TSA.relatedness", "in_time", 5, "calls", ()),
        ]:
            stores = [self._sizes[1].made(name) for name in ("items", "model")]
            given = self._sizes[1].items(16_000), *stores
            costs = [self._call(job, "none", scale * count, *given) for scale in (1, 10)]
            theirs = {peer: self._call(job, peer, 10 * count, *given).seconds for peer in peers}
            yield row(f"`{shown}`", tenfold(count, noun), costs, theirs)

    def encoder(self) -> Iterator[Row]:
        """With the encoder"""
        given = self._sizes[1].items(16_000), "", ""
        for shown, job, count, noun in [
            ("ESA.score_pairs", "score_pairs", 200, "pairs"),
            ("classify", "labels", 400, "items"),
            ("ESA.relatedness", "relatedness", 20, "calls"),
        ]:
            costs = [self._call(job, "minilm", scale * count, *given) for scale in (1, 10)]
            peers = ("MiniLM",) * (noun != "calls")
            theirs = {peer: self._call(job, peer, 10 * count, *given).seconds for peer in peers}
            yield row(f"`{shown}`", tenfold(count, noun), costs, theirs)
        encoder, size = ["--encoder", "minilm"], tenfold(1500, "items")
        yield row("`esa score`", "One call", [measure([*ESA, "score", *self._texts[:2], *encoder])])
        measure(["rm", "-rf", *(own.made("encoded") for own in self._sizes)])
        made = self._both(
            ESA, "collect", lambda own: [own.items(1500), "--out", own.made("encoded"), *encoder]
        )
        yield row("`esa collect`", size, made)
        found = self._both(
            ESA, "search", lambda own: ["floods", "--collection", own.made("encoded")]
        )
        yield row("`esa search`", size, found)

    def routes(self) -> Iterator[Row]:
        """Routes"""
        found: list[dict[str, Cost]] = []
        for own in self._sizes:
            served = ["--model", own.made("model"), "--collection", own.made("items")]
            with serving.started([*TSA, "serve", *served]) as server:
                found.append(serving.each_route(server, self._texts, LABELS, own.scale))
                crowd = serving.crowd(server, self._texts) if own.scale > 1 else {}
        for (route, size), small in zip(serving.SIZES.items(), found[0].values(), strict=True):
            yield row(f"`{route}`", size, [small, found[1][route]])
        for work, (result, peak) in crowd.items():
            yield [work, "", "", result, "", f"{peak / 1e9:.2f} GB", ""]

    def _both(self, program: list[str], name: str, words: Callable[[Inputs], Any]) -> list[Cost]:
        return [measure([*program, *name.split(), *words(own)]) for own in self._sizes]

    def _job(self, *arguments: Any) -> Cost:
        return measure([sys.executable, Path(__file__).with_name("calls.py"), *arguments])

    def _call(self, *arguments: Any) -> Cost:
        cost = self._job("timed", *arguments)
        return cost._replace(seconds=float(cost.output))

    def _oracle_build(self) -> float:
        (folder := self.work / "oracle").mkdir(exist_ok=True)
        read = shlex.join(["xzcat", *map(str, sorted(self.corpus.glob("*.xz")))])
        build = shlex.join([str(self.oracle), "build", str(folder), "200"])
        return measure(["bash", "-o", "pipefail", "-c", f"{read} | {build}"]).seconds

    @cached_property
    def _texts(self) -> list[str]:
        return [json.loads(line)["text"] for line in self._lines[:40_000]]

    @cached_property
    def _lines(self) -> list[str]:
        with xopen(self.dated, encoding="utf-8") as file:
            lines = file.readlines()
        return random.Random(0).sample(lines, len(lines))

    @cached_property
    def _sizes(self) -> tuple[Inputs, Inputs]:
        sizes, texts = (Inputs(self.work, 1), Inputs(self.work, 10)), self._texts
        for own in sizes:
            for count in (500, 1500, 16_000):
                lines = enumerate(self._lines[: count * own.scale])
                numbered = (f'{{"id": "{at}", {line[1:]}' for at, line in lines)
                own.items(count).write_text("".join(numbered), "utf-8")
            for count in (500, 2000):
                flat = [" ".join(text.split()) for text in texts[: 2 * count * own.scale]]
                rated = (f"{b}\t{len(b) % 5}" if count == 500 else b for b in flat[1::2])
                write_pairs(own.pairs(count), zip(flat[::2], rated, strict=True))
        examples = (
            json.dumps({"text": text, "label": label})
            for label in LABELS
            for text in [text for text in texts if label in text][:10]
        )
        (self.work / "examples.jsonl").write_text("\n".join(examples), "utf-8")
        return sizes


def main() -> None:
    parts = [name for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="ten .jsonl.xz files")
    parser.add_argument("--dated", type=Path, required=True, help="160,000 news items")
    parser.add_argument("--dump", type=Path, required=True, help="a MediaWiki export")
    parser.add_argument("--oracle", type=Path, required=True, help="plain ESA on Lucene 3.6")
    parser.add_argument("--work", type=Path, default=Path("indexes/benchmark"))
    parser.add_argument("--only", nargs="+", choices=parts, help="once all parts have been run")
    parser.add_argument("--out", type=Path, default=Path("eval/results/speed.md"))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(options)
    for part in (getattr(benchmark, name) for name in options.only or parts):
        note = f"Written by `eval/benchmark.py` in one run. {hardware()}."
        write_table(options.out, part.__doc__, note, HEADER, list(part()))


if __name__ == "__main__":
    main()
