"""The public Chinese data sets."""

from functools import partial

from gecp.plugin import Dataset

_nlpcc = partial(
    Dataset,
    lang="zh",
    url="https://github.com/zhaoyyoo/NLPCC2018_GEC/raw/"
    "6cd5ecad110f6739cb48fe94a6bd0e3e04fc4a39/Data.zip",
    licence="Treat as research only",
    citation="Zhao, Jiang, Sun and Wan 2018. Overview of the NLPCC 2018 Shared Task: GEC",
)
_cged = partial(
    Dataset,
    lang="zh",
    url="https://github.com/blcuicall/cged_datasets/archive/"
    "15720b84409bda58f434d04103f6aff9b734c1b2.tar.gz",
    licence="CC BY-NC-ND 4.0; evaluation, research and free public services only",
    citation="Rao, Yang and Zhang 2020, and Rao, Gong, Zhang and Xun 2018. Overviews of the "
    "NLPTEA shared tasks on Chinese Grammatical Error Diagnosis",
)

NLPCC18_TEST = _nlpcc(files={"gold.01": None}, metric="m2")
MUCGEC_DEV = Dataset(
    lang="zh",
    url="https://github.com/HillZhang1999/MuCGEC/archive/"
    "39221934ee4ccf07801879136a75dd7e11319977.tar.gz",
    files={"MuCGEC_dev.txt": "edbe29627aa8c61b1196b0b8c85898560dd2218d5031857921e9b621e5241e18"},
    licence="Treat as research only",
    citation="Zhang et al. 2022. MuCGEC: a Multi-Reference Multi-Source Evaluation Dataset",
    metric="cherrant",
)
CGED17_TRAIN = _cged(files={"train.release.xml": None})
CGED18_TRAIN = _cged(
    files={"train_CGED2018.xml": "6d1be81010fc79c67f406657b7391dd8dd8e24a8c3896a1970163f2903bfca76"}
)
CGED20_TEST = _cged(
    files={
        "test_truth_2020mk.xml": "ad37264e3bc83e0927013d08403c9ca340c5a93f9965dcea3ffa6c228b3f3ef3"
    }
)
CGED21_TEST = _cged(
    files={"test_2021.xml": "8649b622401f799ec91210fec8468a2c417964ffb6240814718582fb87801b9c"}
)
