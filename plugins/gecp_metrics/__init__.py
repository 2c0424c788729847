"""The metrics."""

from gecp.hooks import Spec, hookimpl


@hookimpl
def gecp_metrics() -> list[Spec]:
    return [Spec("m2", "gecp_metrics.m2:M2", "MaxMatch F0.5, as in the CoNLL-2014 shared task")]
