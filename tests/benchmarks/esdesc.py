"""Times ESD+ESC beside seq2seq, and varies its threshold: the paper's Tables 2 to 4.

    python tests/benchmarks/esdesc.py SEQ2SEQ ESDESC GOLD [--sample N]

The first two are checkpoints. Times are for beam 5 and the stored thresholds, on N sentences
spread evenly over GOLD, without loading. The threshold table is greedy, on all of GOLD.
"""

import argparse
import time

import gecp
from gecp.evaluation.benchmark import Benchmark
from gecp_engine.decoding.rewriter import Rewriter
from gecp_esdesc.predictor import SpanPredictor

WARM_UP = gecp.Example("", "This are only a warm - up , and it take no part .", (), True)


class Probe:
    """Wraps a method, and keeps its time and results."""

    def __init__(self, owner, name):
        method = getattr(owner, name)
        self.reset()

        def wrapped(*arguments):
            began = time.perf_counter()
            result = method(*arguments)
            self.seconds += time.perf_counter() - began
            self.results += result
            return result

        setattr(owner, name, wrapped)

    def reset(self):
        self.seconds, self.results = 0.0, []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("seq2seq", "esdesc", "gold"):
        parser.add_argument(name)
    parser.add_argument("--sample", type=int, default=128)
    options = parser.parse_args()
    spans = gecp.load(options.esdesc, decoding={"respell": False})
    benchmark = Benchmark(gecp.read_corpus(options.gold), spans.toolkit)
    sample = benchmark.sample(options.sample).annotated
    detector, decoder = Probe(SpanPredictor, "_detect_batch"), Probe(Rewriter, "_search")

    def timed(checkpoint, size):
        corrector = gecp.load(
            checkpoint, decoding={"beam": 5, "batch_size": size, "respell": False}
        )
        corrector.outputs([WARM_UP])
        detector.reset()
        decoder.reset()
        began = time.perf_counter()
        corrector.outputs(sample)
        return time.perf_counter() - began

    def steps():
        """Count the subwords that the decoder chose. Forced context has a log-probability of 0."""
        return sum(value < 0 for (best,) in decoder.results for value in best.log_probs)

    print("| Batch size | Seq2seq | ESD+ESC | Detector | Corrector | Ratio |\n" + "|---" * 6 + "|")
    for size in (1, 32):
        whole, parts = timed(options.seq2seq, size), timed(options.esdesc, size)
        times = (f"{t:.1f} s" for t in (whole, parts, detector.seconds, decoder.seconds))
        print(f"| {size} | {' | '.join(times)} | {parts / whole:.2f} |", flush=True)

    span_steps = steps()
    flags = spans.detect([e.source for e in sample], tokenized=sample[0].tokenized)
    flagged = [example for example, words in zip(sample, flags, strict=True) if words]
    rewriter = gecp.load(options.seq2seq, decoding={"beam": 5})
    decoder.reset()
    rewriter.outputs(flagged)
    print(f"\n{len(flagged)} of {len(sample)} sentences are flagged. Decoding steps on them:")
    print(f"{span_steps:,} for ESC, and {steps():,} for seq2seq.\n")

    print("| Threshold | Precision | Recall | F0.5 |\n" + "|---" * 4 + "|")
    for threshold in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7):
        score = benchmark.evaluate(spans, threshold, "thresholds").score
        values = (
            f"{100 * v:.2f}" for v in (score.counts.precision, score.counts.recall, score.value)
        )
        print(f"| {threshold} | {' | '.join(values)} |", flush=True)


if __name__ == "__main__":
    main()
