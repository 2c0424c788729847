"""The manual keeps up with the product."""

import re

import pytest

import gecp
import gecp.plugin
import gecp.testing
from gecp.extensions.catalog import catalog
from gecp.training.settings import NoiseOptions, Settings
from gecp_attacks.backtranslation import BackTranslationOptions
from gecp_attacks.defences import GradientOptions
from gecp_attacks.embedding import EmbeddingOptions
from gecp_attacks.lexical import LexicalOptions
from gecp_attacks.mapping import MappingOptions
from gecp_attacks.substitution import SubstitutionOptions
from gecp_csa.options import CsaOptions
from gecp_engine.decoding.values import Decoding
from gecp_esdesc.options import EsdEscOptions
from gecp_gector.importer import GectorImportOptions
from gecp_importers.fairseq import FairseqOptions
from gecp_importers.hub import TransformersOptions
from gecp_llm.options import LlmOptions, Requests
from gecp_registry import Registry
from gecp_tagger.model import TaggerOptions
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from gecp_torch.options import LoopOptions
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "prefix", "name"),
    [
        (Settings, "", "training.md"),
        (LoopOptions, "", "training.md"),
        (NoiseOptions, "", "synthetic.md"),
        (TaggerOptions, "", "tagger.md"),
        (EncoderDecoderOptions, "", "seq2seq.md"),
        (Decoding, "", "seq2seq.md"),
        (EsdEscOptions, "", "esdesc.md"),
        (SubstitutionOptions, "", "attacks.md"),
        (LexicalOptions, "", "attacks.md"),
        (MappingOptions, "", "attacks.md"),
        (EmbeddingOptions, "", "attacks.md"),
        (BackTranslationOptions, "", "attacks.md"),
        (GradientOptions, "gradient.", "attacks.md"),
        (LlmOptions, "", "llm.md"),
        (Requests, "", "llm.md"),
        (FairseqOptions, "", "importing.md"),
        (TransformersOptions, "", "importing.md"),
        (GectorImportOptions, "", "importing.md"),
        (CsaOptions, "csa.", "csa.md"),
    ],
)
def test_every_setting_is_documented(options, prefix, name):
    inherited = options.__base__.model_fields
    own = [(key, field) for key, field in options.model_fields.items() if key not in inherited]
    keys = {prefix + (field.alias or key) for key, field in own}
    assert {key for key in keys if f"`{key}`" not in page(name)} == set()


@pytest.mark.parametrize(
    ("names", "name"),
    [
        (gecp.__all__, "api.md"),
        (gecp.plugin.__all__, "plugins.md"),
        (gecp.testing.__all__, "plugins.md"),
        ([name for name in vars(Registry) if name[0] != "_"], "registry.md"),
        (catalog().specs("dataset"), "data.md"),
    ],
)
def test_every_public_name_is_documented(names, name):
    assert [each for each in names if not re.search(rf"`{each}\b", page(name))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists()
        text = target.read_text("utf-8") if anchor else ""
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]
