"""Each attacker does what its name says, and each defence trains."""

import pytest
import torch

import gecp
from gecp.plugin import TokenEdit, Toolkit
from gecp_attacks.backtranslation import is_plausible
from gecp_attacks.lexical import read_table
from gecp_torch.perturbation import perturbed, with_gradients, word_embeddings
from support import by_heart
from support.dictionary import read_state

ENGLISH, CHINESE = Toolkit.create("en").language, Toolkit.create("zh").language


def sources(name, data, **options):
    return [example.source for example in gecp.attack(name, data, random=True, **options).corpus]


@pytest.mark.parametrize(
    ("relation", "text", "at", "expected"),
    [
        ("synonym", "She bought two cars", 1, "purchased"),
        ("synonym", "She bought two cars", 3, "automobiles"),
        ("synonym", "Cars are fast", 0, "Automobiles"),
        ("synonym", "It has begun", 2, "started"),
        ("synonym", "People keep it", 1, "maintain"),
        ("antonym", "He remembers the day", 1, "forgets"),
        ("antonym", "He has remembered it", 2, "forgotten"),
        ("antonym", "The older man", 1, "younger"),
        ("slip", "He walks home", 1, "walk"),
    ],
)
def test_an_english_substitute_has_the_words_form_and_case(relation, text, at, expected):
    assert expected in ENGLISH.related(relation, text.split(), at, at + 1)


@pytest.mark.parametrize(
    ("text", "at"), [("It is an easy task", 3), ("I met Young today", 2), ("It is in here", 2)]
)
def test_names_closed_classes_and_a_change_of_article_are_left_alone(text, at):
    assert ENGLISH.related("antonym", text.split(), at, at + 1) == []


def test_rare_synonyms_are_not_used():
    assert not {"nipper", "tyke"} & set(ENGLISH.related("synonym", ["child"], 0, 1))


def test_chinese_substitutes_are_common_words():
    assert CHINESE.word_spans(list("我很高兴")) == [(0, 1), (1, 2), (2, 4)]
    assert "开心" in CHINESE.related("synonym", list("高兴"), 0, 2)
    assert "权力" in CHINESE.related("homophone", list("权利"), 0, 2)


def test_chinese_synonyms_take_three_words_in_ten_and_delete_what_has_none(write):
    text = "我们今天去公园看朋友然后回家吃饭睡觉。"
    data, table = write("zh.tsv", [(text, text)]), write("table.tsv", [("没有", "无")])
    made = gecp.attack("synonym", data, settings={"synonym.table": str(table)})
    assert [edit.words for edit in made.perturbations[0]] == [()] * 3
    assert made.victim is None


def test_the_mapping_has_whole_edits_and_no_rare_ones(write):
    pairs = [
        ("I met pacemaker users .", "I met the people ."),
        *[("He eat alot .", "He eat a lot .")] * 2,
    ]
    data = write("test.tsv", [("the people , a lot", "the people , a lot")])
    found = sources(
        "mapping", data, count=1, train=write("train.tsv", pairs), settings={"mapping.zeta": 1}
    )
    assert "pacemaker" not in found[0]
    only = write("lot.tsv", [("a lot", "a lot")])
    assert {
        s
        for seed in range(6)
        for s in sources("mapping", only, count=1, seed=seed, train=only.with_name("train.tsv"))
    } == {"alot", "a lots"}


def test_a_table_may_be_ppdbs_and_is_inflected(write):
    ppdb = write("ppdb", "[NN] ||| house ||| home ||| PPDB2.0Score=4 ||| 0-0 ||| Equivalence\n")
    data = write("test.tsv", [("Houses , too .", "Houses , too .")])
    assert sources("synonym", data, count=1, settings={"synonym.table": str(ppdb)}) == [
        "Homes , too ."
    ]
    assert read_table(write("t.tsv", "\ufeffBig\tlarge\thuge\r\n\r\nbig\tlarge\r\n")) == {
        "big": ["large", "huge"]
    }
    assert read_table(write("quoted.tsv", '"big"\t"large"\n')) == {"big": ["large"]}
    for line in ("big large\n", "\tlarge\thuge\n"):
        with pytest.raises(gecp.GecpError, match="line 1: expected a word, a tab"):
            read_table(write("bad.tsv", line))


def test_an_embeddings_neighbours_come_from_its_vocabulary(backbone, write):
    data = write("test.tsv", [("the school", "the school")])
    settings = {"embedding.backbone": str(backbone), "embedding.neighbours": 9}
    (found,) = sources("embedding", data, count=1, settings=settings)
    assert found.split()[1] in {"home", "tree", "teacher", "cat", "go", "like", "meet", "much"}


def test_back_translation_trains_one_registered_run_that_best_ignores(
    cli, backbone, pairs, write, train_dictionary
):
    corrector = train_dictionary()
    options = by_heart("seq2seq").items()
    recipe = write(
        "tiny.toml",
        f'backbone = "{backbone}"\ndev = "{pairs["en"]}"\n'
        + "".join(f"{k} = {str(v).lower()}\n" for k, v in options),
    )
    data = write("test.tsv", [("She goes home.", "She goes home.")])
    settings = {"backtranslation.recipe": str(recipe), "backtranslation.beta": 0}
    for _ in range(2):
        assert sources("backtranslation", data, train=pairs["en"], settings=settings) == [
            "She go home."
        ]
    assert [run["model"] for run in cli("registry", "runs", "--json").json] == [
        "dictionary",
        "seq2seq",
    ]
    assert gecp.best("en").checkpoint == corrector.checkpoint
    with pytest.raises(gecp.GecpError, match="does not make them"):
        sources(
            "backtranslation", data, settings={"backtranslation.checkpoint": corrector.checkpoint}
        )


@pytest.mark.parametrize(
    ("lang", "old", "new", "kept"),
    [
        ("en", "opinion", "opiniom", True),
        ("en", "silent", "quiet", True),
        ("en", "Genetic", "Genrogen", False),
        ("en", ".", '."', False),
        ("en", "bad", "BAD", False),
        ("en", "Facebook", "facebook", True),
        ("zh", "小", "少", True),
        ("zh", "声", "聲", False),
    ],
)
def test_back_translation_keeps_only_what_people_write(lang, old, new, kept):
    assert is_plausible(TokenEdit(1, 2, (new,)), [",", old], Toolkit.create(lang)) == kept


def test_adversarial_training_adds_attacked_pairs_for_each_size(train_dictionary):
    run = train_dictionary(method="adversarial", settings={"adversarial.sizes": [1, 2]})
    assert [cycle.phase for cycle in run.cycles] == ["base", "size 1", "size 2"]
    assert run.dev.value == max(cycle.value for cycle in run.cycles[1:])
    stages = read_state(gecp.plugin.find_checkpoint(run.cycles[1].checkpoint).path)["stages"]
    added = [pair for pair in stages["size-1"] if pair not in stages["train"]]
    assert added
    assert {target for _, target in added} <= {target for _, target in stages["train"]}


def test_the_gradient_method_refuses_a_model_without_embeddings(train_dictionary):
    with pytest.raises(gecp.GecpError, match="'perturbation', which the model 'dictionary' lacks"):
        train_dictionary(method="gradient")


@pytest.mark.parametrize("frozen", [False, True])
def test_embeddings_move_by_tau_up_the_loss_and_come_back(frozen):
    model = torch.nn.ModuleDict({name: torch.nn.Embedding(5, 3) for name in ("words", "positions")})
    (table,) = tables = word_embeddings(model.requires_grad_(not frozen))
    before, loss = table.clone(), lambda: model["words"](torch.tensor([1, 2])).square().sum()
    with with_gradients(tables):
        (plain := loss()).backward()
    with perturbed(tables, 0.25):
        assert (table - before).norm().item() == pytest.approx(0.25)
        assert loss() > plain
    assert torch.equal(table, before)
    assert (table.requires_grad, table.grad is not None) == (not frozen, not frozen)
