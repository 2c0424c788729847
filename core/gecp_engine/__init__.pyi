from .batching import Batching
from .chunking import Chunk, ChunkTagger, Cost, Words, shift_edits
from .engines import (
    Engine,
    choose_engine,
    encoder_positions,
    is_graph,
    read_config,
    slowdown,
    text_limit,
)
from .graph_cache import cached_graphs, export_graphs
from .rounds import Draft, record_rounds, run_rounds
from .sentence_cache import SentenceCache
from .sessions import MASKED, Array, Session, graph_batching, pack_rows, packed_positions
from .subwords import GAP, Subwords, read_tokenizer, writable_words

__all__ = [
    "GAP",
    "MASKED",
    "Array",
    "Batching",
    "Chunk",
    "ChunkTagger",
    "Cost",
    "Draft",
    "Engine",
    "SentenceCache",
    "Session",
    "Subwords",
    "Words",
    "cached_graphs",
    "choose_engine",
    "encoder_positions",
    "export_graphs",
    "graph_batching",
    "is_graph",
    "pack_rows",
    "packed_positions",
    "read_config",
    "read_tokenizer",
    "record_rounds",
    "run_rounds",
    "shift_edits",
    "slowdown",
    "text_limit",
    "writable_words",
]
