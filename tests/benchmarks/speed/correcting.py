"""The tuned engine against the reference and CTranslate2, on CoNLL-14."""

import re
import time
from collections import Counter
from unittest import mock

from machine import int8_peak

import gecp
from gecp.correction.passages import Passage, sentences_of
from gecp.evaluation.benchmark import Benchmark
from gecp_engine.decoding.codec import Codec
from gecp_engine.engines import read_config
from gecp_engine.sessions import cores
from gecp_tagger.heads import GraphHeads
from gecp_tagger.vocabulary import COMMON_WORDS

WARM_UP = [gecp.Example("", "This are only a warm - up , and it take no part .", (), True)]
SINGLES = 200  # sentences, evenly spread, are corrected one at a time
HEADER = "Engine", "Sentences/s", "F0.5", "Tuned engine's lead"


def conll(options):
    corpus = gecp.read_corpus(options.data / "en/conll14/test.m2")
    return Benchmark(corpus, gecp.load(options.tagger).toolkit)


def rate(work, batches):
    """Sentences a second, and their results."""
    began = time.perf_counter()
    results = [result for batch in batches for result in work(batch)]
    return len(results) / (time.perf_counter() - began), results


def whole_file(checkpoint, engine, benchmark, **decoding):
    corrector = gecp.load(checkpoint, engine=engine, decoding=decoding)
    corrector.outputs(WARM_UP)
    speed, outputs = rate(corrector.outputs, [benchmark.examples])
    return speed, f"{100 * benchmark.analyze(outputs).score.value:.2f}"


def row(name, speed, score, tuned):
    return name, f"{speed:.1f}", score, f"{tuned / speed:.1f}"


def tagger(options):
    benchmark, counts = conll(options), Counter()
    read, words = GraphHeads.read, GraphHeads.words

    def counting_read(heads, feeds, wanted, *rest):
        counts.update(subwords=len(feeds["ids"]), slots=len(wanted))
        return read(heads, feeds, wanted, *rest)

    def counting_words(heads, states, distances):
        counts.update(words=len(states))
        return words(heads, states, distances)

    with mock.patch.multiple(GraphHeads, read=counting_read, words=counting_words):
        first = whole_file(options.tagger, "auto", benchmark)
    reference = whole_file(options.tagger, "reference", benchmark)
    # Its pass is short enough for a busy machine to spoil, so it is the median of three.
    tuned = sorted([first, *(whole_file(options.tagger, "auto", benchmark) for _ in range(2))])[1]
    achieved = operations(options.tagger, counts) * tuned[0] / len(benchmark.examples)
    peak = int8_peak(options.scratch)
    share = f"{achieved / 1e9:.0f} of a peak of {peak / 1e9:.0f} GOPS: {achieved / peak:.0%}"
    rows = row("auto", *tuned, tuned[0]), row("reference", *reference, tuned[0])
    return [HEADER, *rows, ("int8 products", share, "", "")]


def operations(checkpoint, counts):
    """In the products with weights. The last layer finishes only the slots."""
    config = read_config(checkpoint)
    width, inner = config["hidden_size"], config["intermediate_size"]
    size = len(gecp.load(checkpoint)._predictor._codec.vocabulary.words)
    rest = width + 2 * inner
    per_subword = config["num_hidden_layers"] * (3 * width + rest) - rest
    columns = {"subwords": per_subword, "slots": rest + width + COMMON_WORDS, "words": width + size}
    return 2 * width * sum(counts[kind] * each for kind, each in columns.items())


def seq2seq(options):
    benchmark = conll(options)
    singles = benchmark.sample(SINGLES).examples
    tuned = whole_file(options.seq2seq, "auto", benchmark, respell=False)
    reference = whole_file(options.seq2seq, "reference", benchmark, respell=False)
    peer = Peer(options.seq2seq, options.scratch)
    peer_whole = peer.whole_file(benchmark)
    corrector = gecp.load(options.seq2seq, decoding={"respell": False})
    corrector.outputs(WARM_UP)
    alone, _ = rate(corrector.outputs, [[example] for example in singles])
    return [
        HEADER,
        row("auto", *tuned, tuned[0]),
        row("reference", *reference, tuned[0]),
        row("CTranslate2", peer_whole, "", tuned[0]),
        row("auto, one at a time", alone, "", alone),
        row("CTranslate2, one at a time", peer.one_at_a_time(singles), "", alone),
    ]


def unpunctuated(options):
    """The same Chinese text in sentences, and in lines of 2,000 characters without punctuation."""
    lines = (options.data / "zh/nlpcc18/test.src").read_text("utf-8").splitlines()[:200]
    sentences = [re.sub(r"\W", "", line) + "。" for line in lines]
    whole = "".join(sentences).replace("。", "")
    texts = {"Sentences": sentences, "Unpunctuated": re.findall(".{1,2000}", whole)}
    seconds = {}
    for name, text in texts.items():
        corrector = gecp.load(options.chinese)
        corrector.correct(["我门明天去公园。"])
        seconds[name] = len(text) / rate(corrector.correct, [text])[0]
    rows = (
        (name, f"{own:.1f}", f"{own / seconds['Sentences']:.2f}") for name, own in seconds.items()
    )
    return [("Text", "Seconds", "Ratio"), *rows]


class Peer:
    """CTranslate2 in int8 on the same weights and subwords. Only its decoding is timed."""

    def __init__(self, checkpoint, scratch):
        import ctranslate2

        self.folder = str(scratch / "ctranslate2")
        converter = ctranslate2.converters.TransformersConverter(str(checkpoint))
        converter.convert(self.folder, quantization="int8")
        self.toolkit = gecp.load(checkpoint).toolkit
        self.codec = Codec.read(checkpoint, self.toolkit)

    def translator(self, workers, batch_tokens):
        import ctranslate2

        threads = {"inter_threads": workers, "intra_threads": cores() // workers}
        translator = ctranslate2.Translator(self.folder, compute_type="int8", **threads)

        def translate(sources):
            return translator.translate_batch(
                sources,
                [source[:1] for source in sources],
                beam_size=1,
                max_batch_size=batch_tokens,
                batch_type="tokens",
                max_decoding_length=512,
            )

        translate(self.sources(WARM_UP))
        return translate

    def sources(self, examples):
        codec, passages = (
            self.codec,
            [Passage.split(e.source, True, self.toolkit, repairing=False) for e in examples],
        )
        ids = (codec.encode_source(s.words).ids for s in sentences_of(passages))
        return [[*map(codec.vocabulary.tokenizer.id_to_token, own)] for own in ids]

    def whole_file(self, benchmark):
        """With the threads and batches that are fastest on a sample."""
        sample = self.sources(benchmark.sample(SINGLES).examples)
        settings = [(1, 1024), (cores(), 512), (cores(), 1024)]
        best = max(settings, key=lambda own: rate(self.translator(*own), [sample])[0])
        sources = self.sources(benchmark.examples)
        speed, results = rate(self.translator(*best), [sources])
        written, read = sum(len(r.hypotheses[0]) + 1 for r in results), sum(map(len, sources))
        assert 0.95 < written / read < 1.05, "CTranslate2 does not write corrections"
        return speed

    def one_at_a_time(self, examples):
        return rate(self.translator(1, 0), [[source] for source in self.sources(examples)])[0]
