"""The public English data sets."""

from functools import partial

from gecp.plugin import Dataset

_BEA = "https://www.cl.cam.ac.uk/research/nl/bea2019st/data/"
_BRYANT = "Bryant, Felice, Andersen and Briscoe 2019. The BEA-2019 Shared Task on GEC"

_wi = partial(
    Dataset,
    lang="en",
    url=f"{_BEA}wi+locness_v2.1.bea19.tar.gz",
    licence="Non-commercial research and education only; see the licences in the archive",
    citation=f"{_BRYANT}; Yannakoudakis et al. 2018; Granger 1998",
    metric="errant",
)
_fce = partial(
    _wi,
    url=f"{_BEA}fce_v2.1.bea19.tar.gz",
    citation="Yannakoudakis, Briscoe and Medlock 2011. A New Dataset and Method for "
    "Automatically Grading ESOL Texts",
)
_jfleg = partial(
    Dataset,
    lang="en",
    url="https://github.com/keisks/jfleg/archive/ee06ff806a208aba815ac45313f4e750a48330a5.tar.gz",
    licence="CC BY-NC-SA 4.0",
    citation="Napoles, Sakaguchi and Tetreault 2017. JFLEG: A Fluency Corpus and Benchmark for "
    "GEC; Heilman et al. 2014",
    metric="gleu",
)

WI_TRAIN = _wi(files={"m2/ABC.train.gold.bea19.m2": None})
BEA19_DEV = _wi(files={"m2/ABCN.dev.gold.bea19.m2": None})
FCE_TRAIN = _fce(files={"m2/fce.train.gold.bea19.m2": None})
FCE_DEV = _fce(files={"m2/fce.dev.gold.bea19.m2": None})
FCE_TEST = _fce(files={"m2/fce.test.gold.bea19.m2": None})
CONLL14 = Dataset(
    lang="en",
    url="https://www.comp.nus.edu.sg/~nlp/conll14st/conll14st-test-data.tar.gz",
    files={"noalt/official-2014.combined.m2": None},
    licence="Treat as research only",
    citation="Ng et al. 2014. The CoNLL-2014 Shared Task on Grammatical Error Correction",
    metric="m2",
)
JFLEG_DEV = _jfleg(
    files={
        "dev.src": "4a0e8b86d18a1058460ff0a592dac1ba68986d135256efbd27e997ac43f295f8",
        "dev.ref0": "adea6287c6e2240b7777e63cd56f8e228e742bbfb42c5152bc0bd2bc91f4e53e",
        "dev.ref1": "d40d56ec7468ddab03fdcca97065ab3f9d391d749dbc7097b7c777a19ce4242e",
        "dev.ref2": "b070691d633e0c4143d96ba21299ae71cb126086517d2970df47420842067793",
        "dev.ref3": "9187fd834693fa77d07957991282d32d61ff84a207c25cbfab318c871bacdbc4",
    }
)
JFLEG_TEST = _jfleg(
    files={
        "test.src": "893db119162487aa7f956b65978453576919e6797cd6c1955f93b7a8b9f4bbd8",
        "test.ref0": "875953280a3ea1dea2827337b1778c0105f0c0aa79f2517a6e0e42db5e5e170c",
        "test.ref1": "190d3398f2765f54a39b5489d1e96c483412a656086c731f8712ad0591087d80",
        "test.ref2": "0e3c6abe934ccd16c9dffb2fd889d6f55afc3ad13a63c1e148c720bb4e99046b",
        "test.ref3": "19f49de6eff813b26505ecf756c20dc301aeb80696696b01ca950298f6e58441",
    }
)
