from .bert import bert_graph
from .builder import Graph
from .weights import Weights

__all__ = ["Graph", "Weights", "bert_graph"]
