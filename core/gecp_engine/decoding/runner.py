"""Runs an encoder-decoder's graphs in ONNX Runtime."""

import math
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from gecp.system.errors import GecpError
from gecp_engine.decoding.cursor import Cursors
from gecp_engine.decoding.protocols import Choice, Rows, until_mismatch
from gecp_engine.decoding.values import Source
from gecp_engine.sessions import MASKED, Array, Session, graph_batching, pack_rows, packed_positions

CERTAIN = math.log(0.97)  # A subword this likely on the shortlist needs no full head.
_SAFE_MARGIN = 1.0  # Rounding cannot undo this lead in logits.
_SUBWORDS_PER_PASS = 96  # This many keep the matrix products busy.
_MIN_LOOKAHEAD, _MAX_LOOKAHEAD = 4, 16  # Whatever follows a mismatch is wasted.
_PER_SUBWORD = ("states", "pointer", "gate", "cursor", "columns")


class GraphRunner:
    batching = graph_batching(768)

    def __init__(self, folder: Path, copying: bool) -> None:
        self.encoder = Session(folder / "encoder.onnx")
        self.decoder = Session(folder / "decoder.onnx")
        self.head = Session(folder / "head.onnx")
        self.screen = Session(file) if (file := folder / "screen.onnx").exists() else None
        self.copying = copying

    def lookahead(self, rows: int) -> int:
        return min(max(_SUBWORDS_PER_PASS // rows, _MIN_LOOKAHEAD), _MAX_LOOKAHEAD)

    def attention(self, source: Source, tokens: Sequence[int]) -> list[list[float]]:
        raise GecpError("A graph does not show its attention. Use the engine torch.")

    def start(self, sources: Sequence[Source]) -> "_Batch":
        return _Batch(self, sources)


class _Batch:
    """Padding and rejected tokens stay in the cache, hidden from attention, until they fill half
    of it."""

    def __init__(self, runner: GraphRunner, sources: Sequence[Source]) -> None:
        self._runner = runner
        ids, drafts = [source.ids for source in sources], [source.draft for source in sources]
        feeds = pack_rows(ids)
        self._cursors = None
        if runner.copying:
            feeds["drafts"] = packed_positions(ids, drafts)[pack_rows(drafts)["spread"][:, 0]]
            self._cursors = Cursors([source.unchanged for source in sources])
        if runner.encoder.takes("distances"):
            places = np.arange(feeds["spread"].shape[2])
            feeds["distances"] = (places - places[:, None])[None]
        self._source = runner.encoder(**feeds) | {"source_bias": feeds["bias"]}
        self._owners = np.arange(len(sources))
        self._seen = np.zeros((len(sources), 0), bool)
        empty = next(value for value in self._source.values() if value.ndim == 4)[:, :, :0]
        self._past = dict.fromkeys(runner.decoder.past, empty)

    def best(self, tokens: Rows, count: int) -> list[list[Choice]]:
        last = np.cumsum([len(row) for row in tokens]) - 1
        log_probs = self._log_probs(self._read(tokens), last)
        count = min(count, log_probs.shape[1])
        ids = np.argpartition(log_probs, -count, 1)[:, -count:]
        values = np.take_along_axis(log_probs, ids, 1)
        rows = zip(ids.tolist(), values.tolist(), strict=True)
        return [sorted(zip(*row, strict=True), key=lambda choice: -choice[1]) for row in rows]

    def check(self, tokens: Rows, expected: Rows) -> list[list[Choice]]:
        read = self._read(tokens)
        tails = [range(len(a) - len(b), len(a)) for a, b in zip(tokens, expected, strict=True)]
        asked = packed_positions(tokens, tails)
        ids = np.concatenate(expected)
        values, unsure = np.zeros(len(ids), np.float32), np.ones(len(ids), bool)
        if self._runner.screen:
            common = self._runner.screen(states=read["states"][asked])["log_probs"]
            values, unsure = _screened(common, ids, [len(row) for row in expected])
        if unsure.any():
            log_probs = self._log_probs(read, asked[unsure])
            ids[unsure] = best = log_probs.argmax(1)
            values[unsure] = log_probs[np.arange(len(best)), best]
        choices = zip(ids.tolist(), values.tolist(), strict=True)
        return [until_mismatch([*islice(choices, len(row))], row) for row in expected]

    def keep(self, rows: Sequence[int], accepted: Sequence[int]) -> None:
        chosen, counts = np.array(rows), np.array(accepted)
        new = np.arange(counts.max()) < counts[:, None]
        is_same = np.array_equal(chosen, np.arange(len(self._seen)))
        self._seen = np.concatenate([self._seen[chosen], new], 1)
        kept, width = slice(None) if is_same else chosen, self._seen.shape[1]
        self._past = {name: keys[kept, :, :width] for name, keys in self._past.items()}
        if width > 2 * (longest := self._seen.sum(1).max()):
            self._compact(longest)
        if not np.array_equal(self._owners[chosen], self._owners):
            self._source = {name: value[chosen] for name, value in self._source.items()}
            self._owners = self._owners[chosen]
        if self._cursors:
            self._cursors.select(chosen)
            self._cursors.rewind(counts - 1)

    def _compact(self, width: int) -> None:
        rows = np.arange(len(self._seen))[:, None]
        order = np.argsort(~self._seen, 1, kind="stable")[:, :width]
        self._seen = self._seen[rows, order]
        self._past = {n: keys[rows, :, order].swapaxes(1, 2) for n, keys in self._past.items()}

    def _read(self, tokens: Rows) -> dict[str, Array]:
        feeds = pack_rows(tokens)
        (rows, old), new = self._seen.shape, feeds["spread"].shape[2]
        bias = np.empty((rows, 1, new, old + new), np.float32)
        bias[..., :old] = np.where(self._seen, 0, MASKED)[:, None, None]
        bias[..., old:] = np.where(np.tri(new, dtype=bool), 0, MASKED)
        positions = feeds["positions"] + self._seen.sum(1)[feeds["row"][:, 0]]
        feeds |= {"bias": bias, "positions": positions}
        if self._runner.decoder.takes("distances"):
            queries = self._seen.sum(1)[:, None] + np.arange(new)
            keys = np.concatenate([self._seen.cumsum(1) - 1, queries], 1)
            feeds["distances"] = keys[:, None] - queries[..., None]
        if self._cursors:
            feeds |= self._cursors.graph_feeds(feeds)
        feeds |= self._runner.decoder(**feeds, **self._source, **self._past)
        self._past = {name: feeds[name] for name in self._past}
        return {name: feeds[name] for name in _PER_SUBWORD if name in feeds}

    def _log_probs(self, read: dict[str, Array], chosen: Array) -> Array:
        return self._runner.head(**{name: rows[chosen] for name, rows in read.items()})["log_probs"]


def _screened(common: Array, expected: Array, sizes: Sequence[int]) -> tuple[Array, Array]:
    """Judge the expected subwords from the log-probabilities of the shortlist of common ones.

    Return their log-probabilities, and which of them need the full head. `sizes` holds the number
    of expected subwords in each row.
    """
    is_common = expected < common.shape[1]
    values = common[np.arange(len(expected)), expected * is_common]
    beaten = is_common & (values < common.max(1) - _SAFE_MARGIN)
    # What follows a beaten subword is no part of the output.
    earlier: Array = np.cumsum(beaten) - beaten
    is_discarded = earlier > np.repeat(earlier[np.cumsum(sizes) - sizes], sizes)
    return values, ~(is_discarded | is_common & (values >= CERTAIN))
