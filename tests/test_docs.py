"""What the manual names exists in the product, and what the product offers is in the manual."""

import re
import runpy
import shlex
import tomllib
from importlib import import_module

import pytest

import gecp.plugin
import gecp.plugin.text
import gecp.testing
from gecp.extensions.hooks import KINDS
from gecp.plugin.runs import check_settings
from gecp.training.settings import Settings
from gecp_engine.decoding import Decoding
from support import ROOT
from support.manual import PAGES, blocks, commands, read

# These references get their sections when the manual is built, and MkDocs checks links into them.
GENERATED = "cli.md", "settings.md", "api.md"


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(ROOT / "docs" / "generate.py"), run_name="generate")


@pytest.fixture(scope="module")
def flags(generator):
    """The flags of each command, by the command's full name."""
    return {
        name: {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for name, command in generator["commands"]().items()
    }


@pytest.fixture(scope="module")
def settings(generator):
    """Every setting's field, by the key that `--set` takes."""
    fields = generator["fields"]
    by_key = fields(Settings) | fields(Decoding)
    for kind in ("model", "trainer", "attacker", "importer"):
        for name, options in generator["component_options"](kind).items():
            by_key |= fields(options, "" if kind == "importer" else f"{name}.")
    return by_key


def inline_code():
    """Each page with each of its spans in backticks, outside code blocks."""
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)
        yield from ((page, span) for span in re.findall(r"`([^`]+)`", prose))


def gecp_lines():
    """Each page with each `gecp` command that it shows, in a block or in a sentence."""
    lines = [(page, command.line) for page in PAGES for command in commands(page)]
    for page, line in [*lines, *inline_code()]:
        for words in re.findall(r"(?<![\w-])gecp ([a-z][^&|]*)", line):
            yield page, shlex.split(words)


def test_every_command_exists_with_its_flags(flags):
    unknown = []
    for page, words in gecp_lines():
        known = flags.get(f"gecp {' '.join(words[:2])}", flags.get(f"gecp {words[0]}"))
        used = {word for word in words if word.startswith("--")} - {"--help"}
        if known is None or not used <= known:
            unknown.append((page, words))
    assert unknown == []


def test_every_flag_in_a_sentence_exists(flags):
    known = set().union(*flags.values())
    named = {
        (page, flag)
        for page, span in inline_code()
        if span.startswith("--")
        for flag in re.findall(r"--[a-z][a-z-]*", span)
    }
    assert named and {(page, flag) for page, flag in named if flag not in known} == set()


def test_every_named_setting_exists(settings):
    groups = "|".join({key.split(".")[0] for key in settings if "." in key})
    patterns = rf"[`' ]((?:{groups})\.[a-z_]+)[`=]", r"--(?:set|sweep) '?([a-z][\w.]*)="
    named = {(page, key) for page in PAGES for p in patterns for key in re.findall(p, read(page))}
    named -= {("docs/how-to/neural-model.md", "labeller.labels")}  # That page adds the setting.
    files = ".json", ".py"
    unknown = {(p, key) for p, key in named if key not in settings and not key.endswith(files)}
    assert named and unknown == set()


def test_every_setting_has_a_description_for_the_reference(settings):
    assert [key for key, field in settings.items() if not field.description] == []


def test_the_example_recipe_is_valid():
    [recipe] = blocks("docs/how-to/train.md", "toml")
    check_settings(tomllib.loads(recipe))


def test_the_environment_variables_in_the_code_are_those_in_the_reference():
    folders = "core", "registry", "plugins", "languages"
    source = "".join(f.read_text("utf-8") for d in folders for f in (ROOT / d).rglob("*.py"))
    used = set(re.findall(r'"(GECP_[A-Z_]+)"', source))
    used.remove("GECP_R_SPELL")  # This is the id of a LanguageTool rule.
    assert used == set(re.findall(r"GECP_[A-Z_]+", read("docs/reference/files.md")))


@pytest.mark.parametrize(
    ("kind", "page"),
    [
        ("dataset", "reference/data.md"),
        ("metric", "how-to/score.md"),
        ("attacker", "how-to/attacks.md"),
        ("trainer", "how-to/train.md"),
        ("tokenizer", "how-to/correct.md"),
        ("aligner", "how-to/correct.md"),
    ],
)
def test_every_built_in_component_is_on_its_page(generator, kind, page):
    text = read(f"docs/{page}")
    assert [name for name in generator["built_in"](kind) if f"`{name}`" not in text] == []


def test_the_plugin_pages_name_every_hook_and_contract_and_only_public_classes():
    interfaces = read("docs/reference/plugin-interfaces.md")
    internal = {"gecp_stores", "gecp_transports"}
    assert set(re.findall(r"`(gecp_\w+)`", interfaces)) == set(KINDS.values()) - internal
    classes = set(re.findall(r"`([A-Z][a-z]\w+)`", interfaces)) - {"Counter"}
    assert classes - {*gecp.plugin.__all__, *gecp.plugin.text.__all__} == set()
    contracts = set(re.findall(r"`(\w+Contract)`", read("docs/how-to/plugins.md")))
    assert contracts == {name for name in gecp.testing.__all__ if name.endswith("Contract")}


def test_the_language_guide_quotes_its_example():
    [quoted] = blocks("docs/how-to/language.md", "python")
    assert quoted in read("docs/examples/gecp-uk/gecp_uk/__init__.py")


def test_the_readme_repeats_only_figures_from_the_references():
    measured = read("docs/reference/results.md") + read("docs/reference/speed.md")
    figures = set(re.findall(r"(?<![\w.])\d+\.\d+", read("README.md").split("## Results")[1]))
    assert figures and figures - set(re.findall(r"\d+\.\d+", measured)) == set()


def test_every_named_test_or_benchmark_file_exists():
    named = {
        path for page in PAGES for path in re.findall(r"(?<!/)tests/[\w/-]+(?:\.py)?", read(page))
    }
    assert named and [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings_in_the_repository(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", read(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor and target.name not in GENERATED:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_page_of_the_kit_lists_exactly_its_public_names():
    page = read("docs/reference/neural-kit.md")
    listed = {
        (module, name)
        for names, modules in re.findall(r"^\| (`.*`) \| (`gecp_.*?`) \|", page, re.MULTILINE)
        for name in re.findall(r"\w+", names)
        for module in re.findall(r"[\w.]+", modules)
        if name in import_module(module).__all__
    }
    assert listed == {(m, name) for m, _ in listed for name in import_module(m).__all__}
    assert len({module for module, _ in listed}) == 5


def test_the_files_that_the_architecture_names_exist():
    roots = "core/gecp", "core", "plugins", "registry", "tests/releases"
    named = re.findall(r"`([\w/]+\.py)`", read("docs/architecture.md"))
    assert len(named) > 30
    assert [f for f in named if not any((ROOT / root / f).exists() for root in roots)] == []
