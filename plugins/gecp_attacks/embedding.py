"""Nearest neighbours among an encoder's word embeddings: gecp's reading of the paper's Table 7."""

from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from pydantic import Field
from safetensors import safe_open
from tokenizers import Tokenizer

from gecp import GecpError
from gecp.plugin import Target, TokenEdit, Toolkit
from gecp_attacks.lexical import as_edits
from gecp_attacks.substitution import Substitution, SubstitutionOptions
from gecp_engine import Subwords

WORDS = 15_000  # The first of a vocabulary are its commonest.
_LOOKED_AT = 5  # times as many neighbours as are wanted, since many are the word's own forms


class EmbeddingOptions(SubstitutionOptions):
    backbone: str | None = None
    """A BERT-like model's name or folder. By default, the language's encoder."""
    neighbours: int = Field(3, ge=1, le=100)


class Embedding(Substitution):
    options = EmbeddingOptions

    def __init__(self, options: EmbeddingOptions, toolkit: Toolkit) -> None:
        super().__init__(options, toolkit)
        language, self._count = toolkit.language, options.neighbours
        name = options.backbone or language.backbones["encoder"]
        subwords = Subwords(Tokenizer.from_file(str(_file(name, "tokenizer.json"))), None)
        usable = (w for w in subwords.whole_words() if w == w.lower() and language.can_write(w))
        self._words = list(islice(filter(str.isalpha, usable), WORDS))
        self._index = {word: number for number, word in enumerate(self._words)}
        weights = safe_open(_file(name, "model.safetensors"), "numpy")
        tables = [key for key in weights.keys() if key.endswith("word_embeddings.weight")]  # noqa: SIM118
        if not tables:
            raise GecpError(f"{name} has no word embeddings. Give embedding.backbone a BERT.")
        vectors = weights.get_tensor(tables[0])[[subwords.pieces(w)[0] for w in self._words]]
        vectors = vectors.astype(np.float32) - vectors.mean(0)
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._nearest = lru_cache(maxsize=WORDS)(self._search)

    def units(self, target: Target) -> list[tuple[int, int]]:
        return [(at, at + 1) for at in range(len(target.words))]

    def substitutes(self, target: Target, start: int, end: int) -> list[TokenEdit]:
        word, refit = target.words[start], self._kit.language.refit
        near = self._nearest(word.lower()) if word.lower() in self._index else ()
        fitted = dict.fromkeys(refit(new, target.words, start) for new in near)
        others = [new for new in fitted if new and new != word]
        return as_edits(others[: self._count], target, start, end)

    def _search(self, word: str) -> list[str]:
        likeness = self._vectors @ self._vectors[self._index[word]]
        order = np.argsort(-likeness.round(5), kind="stable")[1 : 1 + _LOOKED_AT * self._count]
        return [self._words[number] for number in order]


def _file(backbone: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if Path(backbone).is_dir():
            return (Path(backbone) / name).resolve(strict=True)
        cached = try_to_load_from_cache(backbone, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(backbone, name))
    except Exception as error:  # the hub's client has many kinds of error
        raise GecpError(
            f"Cannot load {name} of {backbone!r} ({type(error).__name__}). Check the name and the "
            "network, or give embedding.backbone a folder that has it."
        ) from error
