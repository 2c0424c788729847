"""The manual's examples run, and do what their pages show and claim.

A few pairs stand in for the corpora. The dictionary model stands in for the default model, and
tiny backbones for the real ones where an example names a network. Output that a `console` block
shows must match the real output, with `...` for any text.
"""

import csv
import doctest
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import gecp
from gecp.plugin.commands import parse_overrides
from gecp.plugin.runs import flatten_settings
from gecp_registry import Registry
from support import ROOT
from support.dictionary import read_state
from support.latex import compiles
from support.manual import PAGES, blocks, commands

LONG = "The small children walked to big houses, and their teachers helped many young students."
# A tiny ESD+ESC model that has learned the pairs.
TRAINED_ESDESC = ROOT / "tests/releases/7e78f55/home/runs/92310e86/train"

# test_docs.py checks the flags of these commands, and each feature has tests of its own.
NOT_RUN = {
    "data get": "downloads",
    "install": "changes the environment",
    "venv": "changes the environment",
    "export GECP_": "changes the environment",
    "--lang uk": "needs that plugin installed",
    "import fairseq": "needs another framework's checkpoint",
    "import gector": "needs another framework's checkpoint",
    "import masked-lm": "downloads",
    "import chat": "downloads",
    "hf upload": "uploads",
    "OWNER/NAME": "downloads",
    "registry copy": "needs PostgreSQL",
    "gecp reproduce": "trains many networks",
    "--method bifi": "needs a language model",
}
OTHER_PAGES = {
    "docs/architecture.md": "has no examples for users",
    "docs/how-to/bifi.md": "needs a language model",
    "docs/how-to/llm.md": "needs language models",
    "docs/how-to/neural-model.md": "has a test of its own",
    "docs/how-to/scaling.md": "needs GPUs",
    "docs/how-to/serve.md": "starts a server",
    "docs/reference/neural-kit.md": "has no commands",
    "docs/reference/speed.md": "runs for an hour",
}


class Desk:
    """Runs a page's commands in a folder with the files that the examples name."""

    def __init__(self, request):
        self.fixture = request.getfixturevalue
        self.printed = {}
        self._runs = {}

    def run_of(self, name):
        """The run behind a placeholder, which is trained when a page first needs it."""
        if name not in self._runs:
            method, settings = {
                "RUN": ("csa", {"licence": "MIT", "csa.cycles": 2, "dictionary.never": ["tree"]}),
                "OTHER_RUN": ("supervised", {"dictionary.learns": 1}),
            }[name]
            settings |= {"csa.attacked": 0} if method == "csa" else {}
            # The other run learns from another corpus, which has no licence.
            data = {"train": "train.m2" if name == "RUN" else "train.tsv", "dev": "dev.m2"}
            self._runs[name] = gecp.train(
                "en", method, model="dictionary", settings=settings, **data
            )
        return self._runs[name]

    def network(self, model):
        if model not in self._runs:
            data = {"train": "train.m2", "dev": "dev.m2"}
            self._runs[model] = gecp.train("en", model=model, recipe="smoke", **data)
        return self._runs[model].checkpoint

    def substitute(self, word):
        match word:
            case "RUN" | "OTHER_RUN":
                return self.run_of(word).id
            case "CHECKPOINT":
                return self.run_of("RUN").checkpoint
            case "BASE" | "OTHER_CHECKPOINT":
                return self.run_of("OTHER_RUN").checkpoint
            case "TAGGER" | "SEQ2SEQ":
                return self.network(word.lower())
            case "ESDESC":
                return shutil.copytree(TRAINED_ESDESC, "esdesc")
            case "google/flan-t5-small":
                return self.fixture("encoder_decoders")["t5"]
            case "$GECP_HOME/runs/RUN/repeat.toml":
                return self.fixture("home") / "runs" / self.run_of("RUN").id / "repeat.toml"
        return word

    def arguments(self, line):
        """A command's arguments, with the placeholders filled in and the training kept short."""
        _, *words = shlex.split(line)
        if words[0] in ("train", "study") and "repeat.toml" not in line:
            if not re.search("--(model|from|recipe)", line):
                words += ["--model", "dictionary"]
            if "--train" not in words:
                data = self.fixture("pairs")["zh" if "--lang zh" in line else "en"]
                words += ["--train", data, "--dev", data]
            words += ["--set", "steps=2", "--set", "noise.pairs=1"]
            if "--lang en --recipe cpu-hour" in line:
                words += ["--set", "ensemble.partners=[{model='tagger'}]"]
            if re.search("gecp study|--method csa", line) and "csa.cycles" not in line:
                words += ["--set", "csa.cycles=2"]
        if words[0] == "study" and "--seeds" not in words:
            words += ["--seeds", 1]
        return [self.substitute(word) for word in words]

    def run(self, line):
        """Run a line, with gecp in this process, and return its standard output."""
        parts = re.fullmatch(r"(?:echo '(.*)' \| )?(gecp .*?)(?: > (\S+))?", line)
        if not parts:
            return subprocess.run(line, shell=True, check=True, capture_output=True).stdout.decode()
        echoed, command, redirect = parts.groups()
        stdin = io.TextIOWrapper(io.BytesIO(f"{echoed}\n".encode()))
        self.fixture("monkeypatch").setattr(sys, "stdin", stdin)
        words = self.arguments(command)
        result = self.fixture("cli")(*words)
        assert result.status == ("--check" in words), f"{line}\n{result.err}"
        if redirect:
            Path(redirect).write_bytes(result.raw)
        if "--out" in words:
            assert Path(words[words.index("--out") + 1]).stat().st_size, line
        if words[0] == "train":
            check_run_has_its_settings(result.out, shlex.split(command))
        return result.out

    def follow(self, page):
        for command in commands(page):
            if command.line == "gecp serve" or any(part in command.line for part in NOT_RUN):
                continue
            output = self.printed[command.line] = self.run(command.line)
            if command.output is not None:
                shown = ".*".join(map(re.escape, command.output.strip().split("...")))
                assert re.fullmatch(shown, output.strip(), re.DOTALL), f"{command.line}\n{output}"

    def output(self, part):
        """What the first command that contains `part` printed."""
        return next(output for line, output in self.printed.items() if part in line)


def check_run_has_its_settings(output, words):
    """The run that `gecp train` printed is finished, and has the settings of its command."""
    run = Registry().show(re.search(r"^run +(\S+)", output, re.MULTILINE)[1])
    given = list(pairwise(words))
    wanted = parse_overrides(value for flag, value in given if flag == "--set")
    wanted |= {f[2:]: value for f, value in given if f in ("--lang", "--method", "--model")}
    stored = flatten_settings(run["settings"])
    assert run["status"] == "finished"
    assert {
        key: stored[key] for key in wanted if stored[key] not in (wanted[key], [wanted[key]])
    } == {}


@pytest.fixture
def desk(request, tmp_path, monkeypatch, write, pairs):
    monkeypatch.chdir(tmp_path)
    rows = [line.split("\t") for line in pairs["en"].read_text("utf-8").splitlines()]
    rows.append([LONG, LONG])
    for name in ("train", "dev", "test"):
        write(f"{name}.tsv", rows)
    desk = Desk(request)
    desk.run("gecp data convert train.tsv --out train.m2")
    for name in ("dev.m2", "test.m2"):
        write(name, Path("train.m2").read_bytes())
    examples = list(gecp.read_corpus("test.m2"))
    sources = "".join(f"{example.source}\n" for example in examples)
    references = "".join(f"{example.references[0]}\n" for example in examples)
    for name in ("essay.txt", "test.src", "b.txt"):
        write(name, sources)
    for name in ("clean.txt", "a.txt", "output.txt"):
        write(name, references)
    write("attacked.txt", sources.replace("teacher ", "teachers "))
    write("answers.csv", "id,answer\n1,She go home.\n")
    write("names.txt", "go home\n")
    # The default attacks train a reverse model, and learn a mapping from the whole starter text.
    monkeypatch.setattr("gecp_en.language.English.attacks", {"mapping": {"train": "train.m2"}})
    return desk


@pytest.fixture
def tiny_backbones(monkeypatch, backbone, encoder_decoders):
    tiny = {"encoder": str(backbone), "encoder-decoder": str(encoder_decoders["bart"])}
    monkeypatch.setattr("gecp_en.language.English.backbones", tiny)


TESTED = set()


def example_of(*pages):
    """Gives a test each of these pages as `page`, and marks them as tested."""
    paths = [page if page == "README.md" else f"docs/{page}.md" for page in pages]
    TESTED.update(paths)
    return pytest.mark.parametrize("page", paths)


def test_every_page_with_commands_is_tested():
    assert {page for page in PAGES if commands(page)} - TESTED - set(OTHER_PAGES) == set()


@example_of("index", "start/install", "reference/data", "reference/settings")
def test_a_page_that_starts_from_nothing_prints_what_it_shows(page, desk):
    desk.follow(page)


@example_of("README.md")
def test_the_readme_corrects_and_scores(page, desk, tiny_backbones):
    desk.run(re.search(r"gecp train .*", commands(page)[0].line)[0])
    desk.follow(page)
    assert re.search(r"output.txt +100.00", desk.output("gecp score"))
    assert gecp.best("en").model in ("seq2seq", "tagger", "ensemble")


@example_of("start/tutorial")
def test_the_tutorial_leads_from_pairs_to_a_corrected_file(page, desk, write):
    rows = [(f"She go to room {n}.", f"She goes to room {n}.") for n in range(610)]
    # The dictionary model cannot learn an insertion, so CSA has a failure in every cycle.
    write("pairs.tsv", [*rows, ("I have cat.", "I have a cat.")])
    desk.follow(page)
    assert re.search(r"sentences +611", desk.output("data stats"))
    assert re.search(r"100.00 +100.00 +100.00 +300", desk.output("gecp evaluate"))
    assert "<html" in Path("report.html").read_text("utf-8")
    assert "I have cat." in Path("review.csv").read_text("utf-8")
    assert "mapping" in desk.output("gecp robustness")
    assert "+She goes to room 599." in desk.output("gecp correct")


@example_of("how-to/correct")
def test_correcting_protects_phrases_and_changes_files(page, desk, tiny_backbones):
    desk.run_of("RUN")
    desk.follow(page)
    assert 'class="heat"' in Path("attention.html").read_text("utf-8")
    assert Path("corrected.csv").read_text("utf-8") == "id,answer\n1,She goes home.\n"
    protected = desk.output("--protect")
    assert "She go home" in protected and "on Monday" in protected
    assert Path("output.txt").read_text("utf-8").startswith("She goes home .\n")
    assert Path("essay.txt").read_text("utf-8").startswith("She goes home .\n")


@example_of("how-to/ensembles")
def test_two_votes_of_two_keep_what_both_systems_do(page, desk, tiny_backbones):
    desk.follow(page)
    made = re.search(r"^path +(.*)", desk.output("gecp ensemble"), re.MULTILINE)[1]
    assert 0 < gecp.evaluate(made, "test.m2").value < desk.run_of("RUN").dev.value
    assert Path("combined.txt").read_text("utf-8") == Path("b.txt").read_text("utf-8")


def starter_rows():
    pairs = gecp.read_corpus(ROOT / "languages/gecp_en/starter/dev.tsv")
    return [(example.source, example.references[0]) for example in pairs][:60]


@example_of("start/builder")
@pytest.mark.parametrize("has_latex", [False, pytest.param(True, marks=pytest.mark.external)])
def test_the_builders_tutorial_leads_from_a_messy_file_to_a_table(page, desk, has_latex):
    rows = starter_rows()
    with Path("export.csv").open("w", encoding="utf-8-sig", newline="") as file:
        messy = [("Export of May",), (), ("source", "target"), *rows, rows[0], ("<p>Hi</p>", "Hi")]
        csv.writer(file, delimiter=";").writerows(messy)
    desk.follow(page)
    assert re.search(r"kept +60\n(duplicate +1\n|markup +1\n){2}", desk.output("data clean"))
    assert Path("scores.tex").read_text("utf-8").count("\\\\\n") == 3
    assert "She goes home." in Path("corrected.csv").read_text("utf-8")
    assert not has_latex or compiles(Path("scores.tex"))


def test_the_notebook_does_the_same_from_a_frame(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    rows = [*starter_rows(), ("<p>Hi</p>", "Hi"), ("No target.", None)]
    pd.DataFrame(rows, columns=["source", "target"]).to_csv(tmp_path / "export.csv")
    notebook = nbformat.read(ROOT / "docs/start/builder.ipynb", 4)
    tiny = 'model="dictionary", settings={"dictionary.knows": {"go": "goes"}}, budget='
    for cell in notebook.cells:
        cell.source = cell.source.replace("budget=", tiny)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    rejected, run, _, table, correction = (cell.outputs[-1].data for cell in code)
    assert "markup" in rejected["text/html"] and "empty" in rejected["text/html"]
    assert "dev m2" in run["text/html"] and "| test (m2) |" in table["text/markdown"]
    assert ">goes</ins>" in correction["text/html"]
    assert (tmp_path / "scores.tex").read_text("utf-8").count("\\\\\n") == 3


@example_of("how-to/hand-over")
def test_a_checkpoint_is_handed_over_in_each_format(page, desk, tiny_backbones):
    desk.follow(page)
    assert ".m2 | test | m2 |" in Path("shared/README.md").read_text("utf-8")
    assert Path("plain/generation_config.json").is_file()


@example_of("how-to/clean")
def test_a_cleaned_corpus_is_split_into_three_parts(page, desk, write):
    starter = (ROOT / "languages/gecp_en/starter/dev.tsv").read_text("utf-8")
    write("pairs.tsv", f"{starter}She go home.\tShe goes home.\n")
    desk.follow(page)
    assert "test copy,She go home." in Path("rejected.csv").read_text("utf-8")
    assert {file.stem for file in Path("parts").iterdir()} == {"train", "dev", "test"}


@example_of("how-to/distil")
def test_a_student_pretrains_on_its_teachers_corrections(page, desk):
    desk.follow(page)
    student = re.search(r"^path +(.*)", desk.output("gecp train"), re.MULTILINE)[1]
    assert ["She go home .", "She goes home ."] in read_state(Path(student))["stages"]["pretrain"]


@example_of("design/safeguards")
def test_the_safeguards_act_as_shown(page, desk):
    desk.run_of("RUN")
    desk.follow(page)


@example_of("reference/cli", "reference/files", "reference/metrics", "reference/results")
def test_a_reference_starts_with_a_command_that_answers(page, desk):
    run = desk.run_of("RUN")
    desk.follow(page)
    expected = {"cli": "--in-place", "files": str(run.path), "metrics": "gleu", "results": "95%"}
    assert expected[Path(page).stem] in "".join(desk.printed.values())


@example_of("how-to/train")
def test_a_finished_run_resumes_to_its_result_and_repeats(page, desk, tiny_backbones):
    desk.follow(page)
    original = desk.run_of("RUN")
    assert original.checkpoint in desk.output("gecp resume")
    repeated = re.search(r"^path +(.*)", desk.output("repeat.toml"), re.MULTILINE)[1]
    assert Path(repeated) != original.path
    assert Path(repeated, "table.json").read_bytes() == (original.path / "table.json").read_bytes()


@example_of("how-to/csa")
def test_the_review_has_the_columns_of_the_page_and_the_unlearned_pair(page, desk):
    desk.follow(page)
    rows = list(csv.DictReader(Path("review.csv").read_text("utf-8-sig").splitlines()))
    assert list(rows[0]) == ["id", "source", "reference", "output", "kind", "distance"]
    assert ("We planted three tree .", "unlearned") in [(r["source"], r["kind"]) for r in rows]


@example_of("how-to/synthetic")
def test_noise_makes_pairs_whose_references_are_the_clean_text(page, desk, tiny_backbones):
    desk.follow(page)
    clean = Path("clean.txt").read_text("utf-8").splitlines()
    pairs = list(gecp.read_corpus("pairs.tsv"))
    assert sorted(pair.references[0] for pair in pairs) == sorted(clean * 3)
    assert any(pair.source not in clean for pair in pairs)


@example_of("how-to/studies")
def test_a_study_lists_its_variants_and_a_report_is_self_contained(page, desk):
    desk.follow(page)
    for part, variants in {
        "--attack": ["self", "hard", "control"],
        "--sweep": ["csa.p=2", "csa.p=3"],
        "--variant": ["self", "mine"],
    }.items():
        assert [name for name in variants if name not in desk.output(part)] == []
    report = Path("report.html").read_text("utf-8")
    assert "mapping" in report and "<script" not in report


@example_of("design/papers")
def test_the_papers_ablation_runs_as_a_study(page, desk):
    desk.follow(page)
    assert "distill" in desk.output("gecp study")


@example_of("how-to/attacks")
def test_attacks_are_reported_saved_and_ranked(page, desk, tiny_backbones):
    desk.run_of("RUN")
    desk.follow(page)
    report = desk.output("robustness best")
    columns = "reprojected", "paper", "TR", "SR", "kept", "mapping", "atk-3"
    assert [name for name in columns if name not in report] == []
    saved = Path("synonym.m2").read_text("utf-8")
    assert saved.count("|||ATTACK|||") == 2 * len(list(gecp.read_corpus("synonym.m2"))) > 0
    assert "theirs" in desk.output("--file")
    assert desk.run_of("RUN").checkpoint in desk.output("registry best")


@example_of("how-to/score")
def test_scoring_prints_the_tables_of_the_page(page, desk):
    desk.run_of("RUN")
    desk.follow(page)
    assert "100.00" in desk.output("gecp compare")
    assert Registry().best(lang="en", data="test.m2").checkpoint == desk.run_of("RUN").checkpoint


@example_of("how-to/registry")
def test_the_registry_ranks_names_and_deletes(page, desk, capsysbinary):
    run, other = desk.run_of("RUN"), desk.run_of("OTHER_RUN")
    desk.follow(page)
    licensed = desk.output("--licence")
    assert run.checkpoint in licensed and other.checkpoint not in licensed
    assert run.id in desk.output("registry runs") and "dictionary.learns" in desk.output("diff")
    assert [alias.checkpoint for alias in Registry().aliases()] == [run.checkpoint]
    assert [each.run for each in Registry().runs()] == [run.id]

    supervised = desk.fixture("train_dictionary")()
    exec(*blocks(page, "python"))
    assert f"1 {supervised.checkpoint} ".encode() in capsysbinary.readouterr().out


@example_of("how-to/engines")
def test_an_export_has_graphs_in_place_of_weights(page, desk, tiny_backbones):
    desk.follow(page)
    names = {file.name for file in Path("corrector").rglob("*")}
    assert "model.safetensors" not in names and any(name.endswith(".onnx") for name in names)
    assert "torch" not in Path("corrector/requirements.txt").read_text("utf-8")
    assert desk.output("--checkpoint corrector").count("\n") == 8


@example_of("how-to/import")
def test_an_import_is_a_seq2seq_checkpoint(page, desk):
    desk.follow(page)
    [imported] = Registry().checkpoints(model="seq2seq")
    assert imported.checkpoint in desk.output("gecp import")
    assert "gector-roberta-base" in desk.output("gecp models")


@example_of("design/models")
def test_every_model_trains_and_gives_the_output_of_the_page(page, desk, tiny_backbones):
    desk.follow(page)
    record = json.loads(desk.output("--nbest").splitlines()[0])
    assert list(record) == ["source", "alternatives"]
    assert list(record["alternatives"][0]) == ["source", "corrected", "edits", "score"]


@example_of("how-to/plugins", "how-to/language", "reference/plugin-interfaces")
def test_a_scaffold_is_a_package_with_an_entry_point(page, desk):
    desk.follow(page)
    [project] = Path().glob("gecp-*/pyproject.toml")
    assert "[project.entry-points.gecp]" in project.read_text("utf-8")


def test_the_python_session_gives_the_values_that_it_shows(monkeypatch, pairs):
    train = gecp.train
    data = {"model": "dictionary", "train": pairs["zh"], "dev": pairs["zh"]}
    monkeypatch.setattr(gecp, "train", lambda **given: train(**given, **data))
    session = "".join(blocks("docs/how-to/python.md", "pycon"))
    example = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted
