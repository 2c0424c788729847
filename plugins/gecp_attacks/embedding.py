"""Replaces words by their nearest neighbours in an encoder's embeddings (the paper's Table 7)."""

from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from pydantic import Field
from safetensors import safe_open
from tokenizers import Tokenizer

from gecp import GecpError
from gecp.plugin import Target, TokenEdit, Toolkit
from gecp_attacks.substitution import Substitution, SubstitutionOptions, as_edits
from gecp_engine import Subwords

MAX_WORDS = 15_000
"""Only the first N words of a vocabulary are used, which are its most frequent."""
_OVERSAMPLING = 5
"""The search takes N times the wanted neighbours, since many are forms of the word itself."""


class EmbeddingOptions(SubstitutionOptions):
    """The settings of the `embedding` attack."""

    backbone: str | None = None
    """This is the name or folder of a BERT-like model. The default is the language's encoder."""
    neighbours: int = Field(3, ge=1, le=100)
    """A word's substitute is drawn from this many nearest neighbours."""


class Embedding(Substitution):
    options = EmbeddingOptions
    by_token = True

    def __init__(self, options: EmbeddingOptions, toolkit: Toolkit) -> None:
        super().__init__(options, toolkit)
        language, self._count = toolkit.language, options.neighbours
        name = options.backbone or language.backbones["encoder"]
        subwords = Subwords(Tokenizer.from_file(str(_backbone_file(name, "tokenizer.json"))), None)
        usable = (w for w in subwords.whole_words() if w == w.lower() and language.can_write(w))
        self._words = list(islice(filter(str.isalpha, usable), MAX_WORDS))
        self._index = {word: number for number, word in enumerate(self._words)}
        weights = safe_open(_backbone_file(name, "model.safetensors"), "numpy")
        tables = [key for key in weights.keys() if key.endswith("word_embeddings.weight")]  # noqa: SIM118
        if not tables:
            raise GecpError(f"{name} has no word embeddings. Give embedding.backbone a BERT.")
        vectors = weights.get_tensor(tables[0])[[subwords.pieces(w)[0] for w in self._words]]
        vectors = vectors.astype(np.float32) - vectors.mean(0)
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._nearest = lru_cache(maxsize=MAX_WORDS)(self._search)

    def substitutes(self, target: Target, start: int, end: int) -> list[TokenEdit]:
        word, refit = target.words[start], self._toolkit.language.refit
        neighbours = self._nearest(word.lower()) if word.lower() in self._index else ()
        inflected = dict.fromkeys(refit(new, target.words, start) for new in neighbours)
        others = [new for new in inflected if new and new != word]
        return as_edits(others[: self._count], target, start, end)

    def _search(self, word: str) -> list[str]:
        similarity = self._vectors @ self._vectors[self._index[word]]
        order = np.argsort(-similarity.round(5), kind="stable")[1 : 1 + _OVERSAMPLING * self._count]
        return [self._words[number] for number in order]


def _backbone_file(backbone: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if Path(backbone).is_dir():
            return (Path(backbone) / name).resolve(strict=True)
        cached = try_to_load_from_cache(backbone, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(backbone, name))
    except Exception as error:  # The hub's client raises many kinds of error.
        raise GecpError(
            f"Cannot load {name} of {backbone!r} ({type(error).__name__}). Check the name and the "
            "network, or give embedding.backbone a folder that has it."
        ) from error
