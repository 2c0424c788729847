"""The metrics."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_metrics() -> list[Spec]:
    return [
        Spec("m2", "gecp_metrics.m2:M2", "MaxMatch F0.5, as in the CoNLL-2014 shared task"),
        Spec("errant", "gecp_metrics.spans:Errant", "F0.5 of edits, as in BEA-2019", ("en",)),
        Spec("cherrant", "gecp_metrics.cherrant:Cherrant", "F0.5 of edits, by character", ("zh",)),
        Spec("detection", "gecp_metrics.spans:Detection", "F0.5 of the tokens marked as wrong"),
        Spec("gleu", "gecp_metrics.gleu:Gleu", "N-gram overlap with references, as for JFLEG"),
        Spec("green", "gecp_metrics.green:Green", "F2 of kept, deleted and inserted n-grams"),
        Spec(
            "scribendi", "gecp_metrics.scribendi:Scribendi", "Fluency, without references", ("en",)
        ),
    ]
