from .batching import Batching
from .chunking import Cost, shift_edits, split_into_chunks
from .engines import Engine, choose_engine, encoder_positions, is_graph, read_config, slowdown
from .graph_cache import cached_graphs, export_graphs
from .sentence_cache import SentenceCache
from .sessions import MASKED, Array, Session, graph_batching, pack_rows, packed_positions
from .subwords import MAX_PIECES, Subwords

__all__ = [
    "MASKED",
    "MAX_PIECES",
    "Array",
    "Batching",
    "Cost",
    "Engine",
    "SentenceCache",
    "Session",
    "Subwords",
    "cached_graphs",
    "choose_engine",
    "encoder_positions",
    "export_graphs",
    "graph_batching",
    "is_graph",
    "pack_rows",
    "packed_positions",
    "read_config",
    "shift_edits",
    "slowdown",
    "split_into_chunks",
]
