"""Corrects text with any model: splits the text, predicts edits and applies them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import compress, repeat
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.hub import refuse_if_downloaded
from gecp.corpora.corpus import Example
from gecp.corpora.memory import is_frame
from gecp.correction import protocols
from gecp.correction.critics import load_critic
from gecp.correction.explanations import Explanation
from gecp.correction.inputs import RULE_CONFIDENCE
from gecp.correction.jobs import CorrectionJob, Rules
from gecp.correction.nbest import MAX_BEAM, combine_nbest
from gecp.correction.passages import Passage, by_passage, sentences_of
from gecp.correction.placing import Placer
from gecp.correction.type_limits import TypeLimits
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.options import Options, validate_options
from gecp.text.edits import Alternative, Correction, ScoredWord, Sentence, apply
from gecp.text.toolkit import Toolkit

_Scorer = Callable[[Sequence[Sentence]], list[list[float]]]


class Corrector:
    """A loaded model, with everything that stands between the model and a user's text.

    A corrector splits texts into sentences, normalizes them, and asks the model for edits. It drops
    edits that would damage a sentence or touch code, addresses or protected phrases. It applies the
    rest to the original text, in the writer's conventions. `gecp.load` makes a corrector from a
    checkpoint.

    Args:
        predictor: The model that proposes edits.
        toolkit: The language, tokenizer and aligner.
        threshold: The default for the lowest confidence at which an edit is applied.
        caution: Change a sentence only if its best edit's odds are at least `caution` times the
            threshold's odds.
        reverse: Whether the model is meant to make errors. If so, the rules that correct errors and
            the guards against harmful edits are off.

    Example:
        ```python
        corrector = gecp.load("best", "en")
        for result in corrector.correct(["She go home.", "We planted three tree."]):
            print(result.corrected, result.edits)
        ```
    """

    def __init__(
        self,
        predictor: protocols.Predictor,
        toolkit: Toolkit,
        threshold: float = 0.5,
        caution: float = 1,
        reverse: bool = False,
    ) -> None:
        self.toolkit = toolkit
        """The language, tokenizer and aligner."""
        self.threshold = threshold
        """The default confidence threshold. A checkpoint's is tuned on its dev set."""
        self._caution = caution
        self._reverse = reverse
        self._predictor = predictor
        self._critic: tuple[str, protocols.Critic] | None = None
        self._limits: TypeLimits | None = None
        self._reported: Counter[str] = Counter()
        self._checkpoint: Checkpoint | None = None  # It keeps `gecp registry gc` off the files.

    @classmethod
    def open(
        cls,
        checkpoint: Checkpoint,
        engine: str = "auto",
        tokenizer: str | None = None,
        aligner: str | None = None,
        decoding: Mapping[str, Any] | None = None,
        critic: str | None = None,
    ) -> "Corrector":
        """Load a checkpoint that has been found already, and verify each of its files.

        Args:
            checkpoint: The checkpoint to load. To load one by its name, use `gecp.load`.
            engine: How to run the network, as in `gecp.load`.
            tokenizer: The name of a tokenizer to use instead of the checkpoint's.
            aligner: The name of an aligner to use instead of the checkpoint's.
            decoding: Decoding settings to override, such as `{"beam": 5}`.
            critic: A language model, or `KIND:MODEL`. A correction is kept only if it passes.

        Returns:
            The corrector.

        Raises:
            GecpError: A file is damaged, or the model lacks one of the decoding settings.
        """
        manifest = checkpoint.manifest
        if tokenizer not in (None, manifest.tokenizer):
            log.warning(f"Checkpoint {checkpoint.id} learned from {manifest.tokenizer!r} tokens.")
        with checkpoint.verifying():
            toolkit = Toolkit.create(
                manifest.lang, tokenizer or manifest.tokenizer, aligner or manifest.aligner
            )
            model = catalog().load("model", manifest.model)()
            predictor = model.load(checkpoint.path, toolkit, engine)
        if isinstance(predictor, protocols.IsRemote):
            refuse_if_downloaded(checkpoint)
        if decoding:
            if (defaults := _decoding_of(predictor)) is None:
                raise GecpError(
                    f"The {manifest.model} model has no decoding settings. "
                    f"Leave out {', '.join(decoding)}."
                )
            values = defaults.model_dump() | dict(decoding)
            predictor.decoding = validate_options(type(defaults), values)
        corrector = cls(predictor, toolkit, manifest.threshold, manifest.caution, manifest.reverse)
        corrector._checkpoint = checkpoint
        if critic:
            corrector._critic = critic, load_critic(critic, toolkit)
        return corrector

    def limited(
        self,
        *,
        caution: float | None = None,
        ignore_types: Iterable[str] = (),
        type_thresholds: Mapping[str, float] | None = None,
    ) -> "Corrector":
        """Return a corrector that shares this one's model, and has further limits on its edits.

        Args:
            caution: A `caution` to use instead of this corrector's.
            ignore_types: The error types, such as `"PUNCT"` or `"M:DET"`, of which no edit is made.
            type_thresholds: For some error types, a confidence that their edits must also reach.

        Returns:
            The new corrector. Nothing is loaded again.

        Raises:
            GecpError: A type is unknown, or a number is out of range.

        Example:
            ```python
            gentle = corrector.limited(ignore_types=["PUNCT"], type_thresholds={"PREP": 0.8})
            ```
        """
        if caution is not None and not caution >= 1:
            raise GecpError(f"The caution must be 1 or more, not {caution}.")
        ignored = _not_a_string(ignore_types)
        limits = TypeLimits(self.toolkit.language, ignored, type_thresholds or {}, self._limits)
        corrector = copy(self)
        corrector._caution = caution or self._caution
        corrector._limits = limits if limits.lowest else None
        return corrector

    @property
    def decoding(self) -> dict[str, Any]:
        """The model's decoding settings, such as its beam size, and any limits on its edits."""
        options = _decoding_of(self._predictor)
        settings = options.model_dump(exclude_none=True) if options else {}
        if self._checkpoint and self._caution != self._checkpoint.manifest.caution:
            settings["caution"] = self._caution
        if self._limits:
            settings["types"] = self._limits.describe()
        return settings | ({"critic": self._critic[0]} if self._critic else {})

    @property
    def faults(self) -> Counter[str]:
        """How often the model's output was unusable and the source was kept, by cause."""
        model = self._predictor
        return +Counter[str](model.faults if isinstance(model, protocols.CountsFaults) else {})

    def correct(
        self,
        texts: Iterable[str],
        *,
        tokenized: bool = False,
        threshold: float | None = None,
        protect: Iterable[str] = (),
        typed: bool = True,
        documents: Iterable[str] | None = None,
    ) -> list[Correction]:
        """Correct texts. Every character outside an edit comes back unchanged.

        A text may hold many sentences, but a sentence always ends at a line end. For wrapped text
        and for markup, use `gecp.correct_document`.

        Args:
            texts: The texts to correct. The sentences of one call are batched together.
            tokenized: Whether the texts are sentences whose tokens are separated by spaces. The
                output then is too.
            threshold: The lowest confidence, from 0 to 1, at which an edit is applied. A higher
                threshold trades recall for precision. The default is the corrector's.
            protect: Words and phrases that must never be edited.
            typed: Whether the language's aligner gives each edit an error type. Otherwise edits
                keep the model's types, which saves the time of a parser.
            documents: For each text, the document that it is part of. Edits follow the conventions
                of their text, such as its apostrophes. Where the text shows none, they follow its
                document.

        Returns:
            One `Correction` for each text, with the source, the corrected text and the edits. The
            offsets of an edit count code points of the source.

        Raises:
            GecpError: `texts` is a single string, a text has over 1,000,000 characters, or the
                threshold is out of range.

        Example:
            ```python
            (result,) = corrector.correct(["She go to Acme Labs."], protect=["Acme Labs"])
            for edit in result.edits:
                print(result.source[edit.start : edit.end], "->", edit.replacement, edit.type)
            ```
        """
        job = self.start(
            texts,
            tokenized=tokenized,
            threshold=threshold,
            protect=protect,
            typed=typed,
            documents=documents,
        )
        corrections = job.finish()
        self.warn_of_faults()
        return corrections

    def start(
        self,
        texts: Iterable[str],
        *,
        tokenized: bool = False,
        threshold: float | None = None,
        protect: Iterable[str] = (),
        typed: bool = True,
        documents: Iterable[str] | None = None,
    ) -> CorrectionJob:
        """Begin what `correct` does, for a server that shares its batches among many callers.

        Args:
            texts: As for `correct`.
            tokenized: As for `correct`.
            threshold: As for `correct`.
            protect: As for `correct`.
            typed: As for `correct`.
            documents: As for `correct`.

        Returns:
            The job. The model has not run yet.

        Example:
            ```python
            jobs = [corrector.start([essay]), corrector.start([sentence])]
            CorrectionJob.advance(jobs, 8)
            print(jobs[1].finish()[0].corrected)
            ```
        """
        passages = self._split(texts, tokenized, self._repairs_at(threshold), documents)
        return self._job(passages, threshold, self._placer(protect, typed))

    def alternatives(
        self,
        texts: Iterable[str],
        count: int,
        *,
        tokenized: bool = False,
        protect: Iterable[str] = (),
    ) -> list[list[Alternative]]:
        """List the N best corrections of each text. No threshold applies.

        Args:
            texts: The texts to correct.
            count: The largest number of corrections for one text, from 1 to 64.
            tokenized: Whether the texts are sentences whose tokens are separated by spaces.
            protect: Words and phrases that must never be edited.

        Returns:
            For each text, up to `count` different corrections with their scores, best first.

        Raises:
            GecpError: The model gives no n-best lists, or `count` is out of range.

        Example:
            ```python
            for alternative in corrector.alternatives(["She go home."], 3)[0]:
                print(alternative.score, alternative.corrected)
            ```
        """
        if not 1 <= count <= MAX_BEAM:
            raise GecpError(f"Ask for 1 to {MAX_BEAM} alternatives, not {count}.")
        passages, placer = self._split(texts, tokenized, self._repairs_at(0)), self._placer(protect)
        if not isinstance(self._predictor, protocols.GivesAlternatives):
            raise _unsupported("n-best lists")
        nbest_lists = self._predictor.alternatives(sentences_of(passages), count)
        results = []
        for passage, answers in by_passage(passages, nbest_lists):
            parts = (
                [(score, placer.place(passage, s, placer.vet(s, edits))) for score, edits in nbest]
                for s, nbest in answers
            )
            distinct: dict[str, Alternative] = {}
            for score, placed in combine_nbest(parts, count):
                edits = placer.restyle(passage, placed)
                text = apply(passage.text, edits)
                distinct.setdefault(text, Alternative(passage.text, text, edits, score))
            results.append(list(distinct.values()))
        self.warn_of_faults()
        return results

    def probabilities(
        self, texts: Iterable[str], *, tokenized: bool = False
    ) -> list[list[ScoredWord]]:
        """Tell how sure the model is of its decision for each word.

        A low probability marks a vulnerable word, which is where guided attacks aim.

        Args:
            texts: The texts to read.
            tokenized: Whether the texts are sentences whose tokens are separated by spaces.

        Returns:
            For each text, all its words, each with its offsets and the probability of what the
            model decided for it, whether that was to keep it or to edit it.

        Raises:
            GecpError: The model gives no word probabilities.

        Example:
            ```python
            (words,) = corrector.probabilities(["She go home."])
            print(min(words, key=lambda word: word.probability).text)
            ```
        """
        if not isinstance(self._predictor, protocols.GivesProbabilities):
            raise _unsupported("word probabilities")
        return self._words(self._predictor.probabilities, texts, tokenized)

    def detect(
        self, texts: Iterable[str], *, tokenized: bool = False, threshold: float | None = None
    ) -> list[list[ScoredWord]]:
        """Find erroneous words without correcting them.

        Args:
            texts: The texts to read.
            tokenized: Whether the texts are sentences whose tokens are separated by spaces.
            threshold: The lowest probability of an error at which a word is flagged. The default is
                the corrector's.

        Returns:
            For each text, the flagged words, each with its offsets and its probability of being
            erroneous.

        Raises:
            GecpError: The model has no detector. Among the built-in models, `esdesc` has one.

        Example:
            ```python
            (flagged,) = corrector.detect(["She go home."])
            print([word.text for word in flagged])
            ```
        """
        threshold = self._threshold(threshold)
        if not isinstance(self._predictor, protocols.Detects):
            raise _unsupported("detector")
        scored = self._words(self._predictor.detect, texts, tokenized)
        return [[word for word in words if word.probability >= threshold] for words in scored]

    def explain(
        self, text: str, *, tokenized: bool = False, threshold: float | None = None
    ) -> list[Explanation]:
        """Show the model's work on each sentence of a text.

        Args:
            text: The text to correct.
            tokenized: Whether the text is a sentence whose tokens are separated by spaces.
            threshold: The lowest confidence at which an edit is applied. The default is the
                corrector's.

        Returns:
            For each sentence, the model's rounds and any decoder's attention.

        Raises:
            GecpError: The model cannot show its work. A decoder needs the engine `torch` for it.

        Example:
            ```python
            (explanation,) = gecp.load("best", engine="torch").explain("She go home.")
            print([edit.type for edit in explanation.rounds[0].applied])
            ```
        """
        if not isinstance(self._predictor, protocols.ShowsWork):
            raise _unsupported("way to show its work")
        sentences = sentences_of(self._split([text], tokenized, self._repairs_at(threshold)))
        return [self._predictor.explain(s, self._threshold(threshold)) for s in sentences]

    def outputs(
        self, examples: Sequence[Example], threshold: float | None = None, until_wrong: bool = False
    ) -> list[str]:
        """Correct the sources of a corpus's examples, for scoring or training.

        Args:
            examples: The examples, each of which says whether it is tokenized.
            threshold: The lowest confidence at which an edit is applied. The default is the
                corrector's.
            until_wrong: Whether the model may stop as soon as an output is certain to differ from
                its reference. The source is then returned unchanged.

        Returns:
            The corrected source of each example.

        Example:
            ```python
            corpus = gecp.read_corpus("test.tsv")
            print(gecp.score(corpus, corrector.outputs(list(corpus))).value)
            ```
        """
        toolkit, repairing = self.toolkit, self._repairs_at(threshold)
        passages = [Passage.split(e.source, e.tokenized, toolkit, repairing) for e in examples]
        if until_wrong and isinstance(self._predictor, protocols.FindsMisses):
            # Only one sentence with one reference, read as written, has an unambiguous target.
            words = toolkit.words
            targets = {
                n: words(toolkit.normalize(e.references[0]), e.tokenized)
                for n, e in enumerate(examples)
                if len(passages[n].sentences) == len(set(e.references)) == 1
                and [*passages[n].sentences[0].sentence.words] == words(e.source, e.tokenized)
            }
            sentences = sentences_of([passages[n] for n in targets])
            for n in compress(targets, self._predictor.misses(sentences, [*targets.values()])):
                passages[n] = replace(passages[n], sentences=[])
        results = self._job(passages, threshold, self._placer((), typed=False)).finish()
        return [result.corrected for result in results]

    def forget(self) -> None:
        """Empty the model's cache of earlier sentences, if it has one."""
        if isinstance(self._predictor, protocols.Caches):
            self._predictor.forget()

    def offers(self, method: str) -> bool:
        """Tell whether the model has one of the optional members of a predictor.

        Args:
            method: The member's name, such as `"alternatives"`, `"probabilities"` or `"detect"`.

        Returns:
            Whether the model has that member.
        """
        return hasattr(self._predictor, method)

    def warn_of_faults(self) -> None:
        """Log a warning about the unusable outputs since the last such warning, if any."""
        new = self.faults - self._reported
        self._reported.update(new)  # The correctors that share the model also share this count.
        warn_of_faults(new)

    def _job(
        self, passages: list[Passage], threshold: float | None, placer: Placer
    ) -> CorrectionJob:
        critic = self._critic[1] if self._critic else None
        rules = Rules(self._predictor, self._threshold(threshold), self._caution, critic, placer)
        return CorrectionJob(passages, rules)

    def _words(
        self, score: _Scorer, texts: Iterable[str], tokenized: bool
    ) -> list[list[ScoredWord]]:
        passages = self._split(texts, tokenized, repairing=False)
        # The zip is not strict, because a stop that was added for the model is not a token.
        return [
            [
                ScoredWord(passage.text[start:end], start, end, p)
                for sentence, values in answers
                for (_, start, end), p in zip(sentence.tokens, values, strict=False)
            ]
            for passage, answers in by_passage(passages, score(sentences_of(passages)))
        ]

    def _split(
        self,
        texts: Iterable[str],
        tokenized: bool,
        repairing: bool,
        documents: Iterable[str] | None = None,
    ) -> list[Passage]:
        contexts = repeat("") if documents is None else _not_a_string(documents)
        return [
            Passage.split(text, tokenized, self.toolkit, repairing, document)
            for text, document in zip(_not_a_string(texts), contexts, strict=documents is not None)
        ]

    def _placer(self, protect: Iterable[str], typed: bool = True) -> Placer:
        return Placer(self.toolkit, _not_a_string(protect), typed, not self._reverse, self._limits)

    def _repairs_at(self, threshold: float | None) -> bool:
        """Tell whether the language's rule-based corrections reach this threshold."""
        return not self._reverse and self._threshold(threshold) <= RULE_CONFIDENCE

    def _threshold(self, given: float | None) -> float:
        threshold = self.threshold if given is None else given
        if not 0 <= threshold <= 1:
            raise GecpError(f"The threshold must be from 0 to 1, not {threshold}.")
        return threshold


def warn_of_faults(faults: Counter[str]) -> None:
    if faults:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in faults.most_common())
        log.warning(f"Kept the source in place of unusable output: {causes}.")


def _decoding_of(predictor: protocols.Predictor) -> Options | None:
    return predictor.decoding if isinstance(predictor, protocols.HasDecoding) else None


def _unsupported(ability: str) -> GecpError:
    return GecpError(f"This checkpoint's model has no {ability}. Choose another checkpoint.")


def _not_a_string(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise GecpError("Give a list of strings, not one string: correct([text]).")
    if is_frame(texts):
        raise GecpError('Give one column, not a whole table: correct(table["text"]).')
    return texts
