"""The loss of a batch, for the detector and the corrector together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from gecp_esdesc.marks import encode_spans, group_spans
from gecp_esdesc.network import Detector
from gecp_esdesc.spans import Marking, gold_flags
from gecp_torch import Pair, shared_passes
from gecp_torch.encoder_decoder import EncoderDecoder, SubwordPair


@dataclass(frozen=True)
class Loss:
    detector: Detector
    corrector: EncoderDecoder
    corrector_loss: Callable[[Sequence[SubwordPair]], Tensor]
    marking: Marking

    def __call__(self, pairs: Sequence[Pair]) -> Tensor:
        with shared_passes():
            logits = self.detector([pair.words for pair in pairs])
            loss = functional.binary_cross_entropy_with_logits(logits, _labels(pairs, logits))
            encoded = [*self._encode(pairs, logits.detach().sigmoid().tolist())]
            return loss + self.corrector_loss(encoded) if encoded else loss

    def _encode(self, pairs: Sequence[Pair], detected: list[float]) -> Iterator[SubwordPair]:
        """Yield what the corrector trains on, given each word's probability of an error."""
        codec = self.corrector.codec
        if not codec.config.marks:
            yield from map(self.corrector.encode, pairs)
            return
        probabilities, rng = iter(detected), Random(torch.initial_seed())
        for pair in pairs:
            spans = self.marking.spans(pair, [*islice(probabilities, len(pair.words))], rng)
            groups = [*group_spans(codec, spans)]
            # With trailing marks, the batch stays the detector's, so that one pass serves both.
            if codec.config.trailing_marks or (pair.edits and not spans):
                groups = [spans]
            yield from (encode_spans(codec, pair, group) for group in groups)


def _labels(pairs: Sequence[Pair], like: Tensor) -> Tensor:
    flagged = ((len(pair.words), gold_flags(pair)) for pair in pairs)
    return like.new_tensor([word in flags for length, flags in flagged for word in range(length)])
