"""The built-in plugins pass the contracts that outside ones do. Those of the importers and the
language models are beside their other tests, and an ensemble is never trained."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import gecp
from gecp import testing
from gecp.extensions.catalog import catalog
from gecp.testing.memoriser import Memoriser, Recall
from support import BASELINES, by_heart
from support.dictionary import Dictionary

NEEDS_A_DOWNLOAD = {"errant", "detection", "pkuseg", "scribendi"}
CHINESE = (
    ("我门去公园。", "我们去公园。"),
    ("他很高心。", "他很高兴。"),
    ("这是我书。", "这是我的书。"),
)


def each(kind, but=()):
    """A fixture that runs a contract for each built-in component of the kind."""
    own = (name for name in catalog().specs(kind) if name not in but)
    params = [
        pytest.param(name, marks=[pytest.mark.external] * (name in NEEDS_A_DOWNLOAD))
        for name in own
        if catalog().provider(kind, name).package == "gecp"
    ]

    @pytest.fixture(autouse=True, params=params)
    def _component(self, request):
        self.name = request.param
        if self.name in ("zh", "homophone") or catalog().find(kind, self.name).languages == ("zh",):
            self.lang, self.pairs = "zh", CHINESE

    return _component


class TestTokenizers(testing.TokenizerContract):
    _component = each("tokenizer")


class TestAligners(testing.AlignerContract):
    _component = each("aligner")


class TestLanguages(testing.LanguageContract):
    _component = each("language")


class TestMetrics(testing.MetricContract):
    _component = each("metric")


class TestDatasets(testing.DatasetContract):
    _component = each("dataset")


class TestRecipes(testing.RecipeContract):
    _component = each("recipe")


class TestCommands(testing.CommandContract):
    _component = each("command")


class TestModels(testing.ModelContract):
    _component = each("model", but=("llm", "masked-lm", "ensemble"))

    @pytest.fixture
    def arguments(self, backbone):
        return {"backbone": backbone, "settings": by_heart(self.name, 80)}


class TestBaselinesInChinese(testing.ModelContract):
    lang, pairs = "zh", CHINESE

    @pytest.fixture(autouse=True, params=BASELINES)
    def _component(self, request):
        self.name = request.param

    @pytest.fixture
    def arguments(self, backbone):
        return {"backbone": backbone, "settings": by_heart(self.name, 80)}


class Idle(Memoriser):
    def load(self, path, toolkit, engine):
        return Recall({}, toolkit)


class Forgetful(Dictionary):
    def fit(self, job):
        return super().fit(replace(job, start=None))


@pytest.mark.parametrize(
    ("model", "complaint"), [(Idle, "its F0.5 on them is 0.00"), (Forgetful, "Go on from")]
)
def test_the_model_contract_fails_a_model_that_never_edits_or_ignores_its_start(
    pairs, tmp_path, monkeypatch, model, complaint
):
    monkeypatch.setattr("support.dictionary.Dictionary", model)
    contract = testing.ModelContract()
    contract.name, data = "dictionary", Path(shutil.copy(pairs["en"], tmp_path))
    contract.pairs = [("I have cat.", "I have a cat.")]
    with pytest.raises(AssertionError, match=complaint):
        contract.test_it_learns_the_pairs_and_its_checkpoint_stands_alone({}, data, tmp_path)


class TestTrainers(testing.TrainerContract):
    _component = each("trainer")

    @pytest.fixture
    def arguments(self, backbone, memoriser, write):
        if self.name == "bifi":
            text = write("raw.txt", "".join(f"{side}\n" for pair in self.pairs for side in pair))
            settings = {"bifi.critic": "banned:go tree"}
            return {"model": memoriser, "unlabelled": text, "settings": settings}
        if self.name == "gradient":
            return {
                "model": "tagger",
                "backbone": backbone,
                "settings": by_heart("tagger", 12, head_rate=30),
            }
        return {"model": memoriser}


class TestAttackers(testing.AttackerContract):
    _component = each("attacker")

    @pytest.fixture
    def settings(self, backbone, pairs_file, write):
        if self.name == "backtranslation":
            data = {"train": pairs_file, "dev": pairs_file, "backbone": backbone}
            own = by_heart("seq2seq", 60) | {"reverse": True}
            return {
                "checkpoint": gecp.train("en", model="seq2seq", settings=own, **data).checkpoint
            }
        return {
            "mapping": {"train": str(pairs_file), "min_count": 1},
            "embedding": {"backbone": str(backbone)},
            "antonym": {
                "table": str(write("antonyms.tsv", "good\tbad\nwe\tyou\nhome\taway\nis\twas\n"))
            },
        }.get(self.name, {})
