"""The Ukrainian corpus UA-GEC. Reading and scoring it needs no language pack."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_datasets() -> list[Spec]:
    return [
        Spec("ua-gec-train", "gecp_ua_gec.datasets:TRAIN", "UA-GEC train set, grammar only"),
        Spec("ua-gec-test", "gecp_ua_gec.datasets:TEST", "UA-GEC test set, grammar only"),
    ]
