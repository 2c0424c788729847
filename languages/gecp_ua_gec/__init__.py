"""The Ukrainian corpus UA-GEC. It can be read and scored without a language pack."""

from functools import partial

from gecp.plugin import Dataset, Spec, hookimpl

_ua_gec = partial(
    Dataset,
    lang="uk",
    url="https://github.com/grammarly/ua-gec/archive/"
    "4757f72f192c4a41e4c8fb1d9690a948f87cf6d6.tar.gz",
    licence="CC BY 4.0",
    citation="Syvokon, Nahorna, Kuchmiichuk and Osidach 2023. UA-GEC: Grammatical Error "
    "Correction and Fluency Corpus for the Ukrainian Language",
    restricted=False,
    metric="m2",
)
TRAIN = _ua_gec(files={"gec-only.train.m2": None})
TEST = _ua_gec(
    files={"gec-only.test.m2": "bcac703d891986c2f325f9ec1e03e3f59aed4a513b7cf1a2e7e3dbc4e04983b9"}
)


@hookimpl
def gecp_datasets() -> list[Spec]:
    return [
        Spec("ua-gec-train", "gecp_ua_gec:TRAIN", "UA-GEC train set, grammar only"),
        Spec("ua-gec-test", "gecp_ua_gec:TEST", "UA-GEC test set, grammar only"),
    ]
