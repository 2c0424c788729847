"""Corpora, as people really save them."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gecp import Corpus, Example, GecpError, read_corpus
from gecp.corpora.corpus import GoldEdit
from gecp.corpora.writing import write_corpus
from gecp.plugin import Toolkit

CLEAN = "他很高心。\t他很高兴。\n我门去公园。\t我们去公园。\n"
CONTENT = [("他很高心。", ("他很高兴。",)), ("我门去公园。", ("我们去公园。",))]
TAIL = "|||REQUIRED|||-NONE-|||"


def content(data, **options):
    return [(example.source, example.references) for example in read_corpus(data, **options)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("gb18030"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n\t\n \n"),
        CLEAN.replace("\n", " \t\t\n"),
        CLEAN.replace("\t", "\r\t"),
        "source\ttarget\n" + CLEAN,
        "原句\t修改后\n" + CLEAN,
        "My corpus\n\n" + CLEAN,
        "My corpus\t\n\t\n" + CLEAN,
        "My corpus\t\n\t\nSource \tReference 1\n" + CLEAN,
        "1\t他很高心。\r\t他很高兴。\n2\t我门去公园。\t我们去公园。\n",
        "target\tlevel\tsource\n他很高兴。\tA\t他很高心。\n我们去公园。\tB\t我门去公园。\n",
        "source,target\n" + CLEAN.replace("\t", ","),
        "Export\nsource;target\n" + CLEAN.replace("\t", ";"),
        '{"source": "他很高心。", "target": "他很高兴。"}\n\n'
        '{"source": "我门去公园。", "references": ["我们去公园。"]}\n',
    ],
    ids=range(22),
)
def test_a_file_as_people_save_it_gives_the_clean_result(write, saved):
    path = write("corpus.txt", saved)
    assert content(path) == CONTENT
    assert read_corpus(path).stats == read_corpus(write("clean.tsv", CLEAN)).stats


def test_quotation_marks_in_tsv_are_text(write):
    rows = [('"Go home, he said.', '"Go home," he said.'), ('"Yes"', '"Yes."')]
    assert content(write("a.tsv", rows)) == [(a, (b,)) for a, b in rows]


def test_a_tsv_that_a_spreadsheet_has_quoted_is_unquoted(write):
    path = write("a.tsv", '"He say ""hi""."\t"He says ""hi""."\nA cat.\tA cat.\n')
    assert content(path)[0] == ('He say "hi".', ('He says "hi".',))
    assert content(write("b.tsv", '"a"\t"b"\n' * 3)) == [("a", ("b",))] * 3


def test_the_markers_of_mucgec_are_never_targets(write):
    path = write(
        "a.txt", "1\t他很高兴。\t没有错误\n2\t他很。\t无法标注\n3\t好心。\t无法标注\t好。\n"
    )
    assert content(path) == [("他很高兴。", ("他很高兴。",)), ("他很。", ()), ("好心。", ("好。",))]
    assert [example.id for example in read_corpus(path)] == ["1", "2", "3"]


def test_a_blank_line_in_a_second_reference_is_no_reference(write):
    files = write("s", "a b\nc d\n"), write("r1", "a\nc\n"), write("r2", "\nd\n")
    assert content(",".join(map(str, files))) == [("a b", ("a",)), ("c d", ("c", "d"))]


@pytest.mark.parametrize("order", [1, -1])
def test_parallel_files_of_unequal_length_give_both_counts(write, order):
    files = [write("s", "a\nb\nc\n"), write("r", "a\nb\n")][::order]
    with pytest.raises(GecpError, match=r"has 3 lines.* has 2"):
        read_corpus(",".join(map(str, files)))


def test_m2_is_read_as_the_official_scorers_read_it(write):
    text = f"""S No edits here .

S A noop .
A -1 -1|||noop|||-NONE-{TAIL}0

S He go to the home .
T0-A0 He goes home .
A 1 2|||R|||goes||went{TAIL}0
A 2 4|||U|||-NONE-{TAIL}0
A 1 2|||UNK|||go{TAIL}1

S 他 很
T0 无法标注
A -1 -1|||NA|||-NONE-{TAIL}0
"""
    bare, noop, edited, skipped = read_corpus(write("a.m2", text))
    assert bare.gold == noop.gold == ((),)
    assert edited.references == ("He goes home .", "He go to the home .")
    assert edited.gold == (
        (GoldEdit(1, 2, ("goes", "went"), "R"), GoldEdit(2, 4, ("",), "U")),
        (GoldEdit(1, 2, ("go",), "UNK"),),
    )
    assert skipped.references == ()


@pytest.mark.parametrize(
    ("name", "saved", "message"),
    [
        ("a.tsv", "", "is empty"),
        ("a.txt", "Just prose, with a comma.\nAnd more, too.\n", "no columns"),
        ("a.tsv", "a\tb\nno tab here\nc\td\n", "line 2: no tab"),
        ("a.tsv", "1\ta\tb\n2\tc\td\nsome text\te\n", "line 3: most rows"),
        ("a.csv", "source,target\nYes, he go,Yes he goes\n", "line 2: 3 fields"),
        ("a.csv", 'source,target\n"never closed,b\nc,d\n', "line 2: this is not valid CSV"),
        ("a.jsonl", '{"source": "a", "target": "b"}\n{"source": "a"\n', "line 2: not valid JSON"),
        ("a.jsonl", '{"source": "a", "target": 3}\n', "line 1: .* must be strings"),
        ("a.jsonl", '{"q": "a"}\n', "line 1: its keys are q"),
        ("a.m2", "S a b\nA 1|||R|||c\n", "line 2: expected 'A start end"),
        ("a.tsv", CLEAN.encode() * 300 + b"\xff\tb\n", "line 601: this is not UTF-8"),
        ("a.tsv", "a" * 10_001 + "\tb\n", "over 10,000 characters"),
        ("a.tsv", CLEAN + "a\0\tb\n", "line 3: it holds a NUL"),
        ("a.xlsx", b"PK\3\4....", "workbook"),
    ],
    ids=range(14),
)
def test_a_faulty_file_gets_its_line_and_cause(write, name, saved, message):
    with pytest.raises(GecpError, match=message):
        read_corpus(write(name, saved))


def test_tokenization_is_detected_and_can_be_overridden(write):
    split, raw = write("a.tsv", "He go , too .\tHe goes , too .\n"), write("b.tsv", CLEAN)
    assert read_corpus(split).stats.tokenized
    assert not read_corpus(raw).stats.tokenized
    assert not read_corpus(split, tokenized=False).stats.tokenized


def test_the_fingerprint_follows_references_and_gold_edits(write):
    variants = [
        f"S a b\nA {edit}{TAIL}0\n" for edit in ("0 1|||R|||c", "0 2|||R|||c b", "0 1|||R|||d")
    ]
    assert len({read_corpus(write("a.m2", text)).stats.fingerprint for text in variants}) == 3


sentence = st.text("ab 我\"',;\\|", min_size=1, max_size=8).map(lambda text: f"x{text}y")
rows = st.lists(st.tuples(sentence, st.lists(sentence, min_size=1, max_size=3)), min_size=1)


@pytest.mark.parametrize("layout", ["tsv", "mucgec", "csv", "jsonl"])
@settings(max_examples=30)
@given(rows=rows)
def test_conversion_keeps_the_fingerprint(tmp_path, layout, rows):
    corpus = Corpus.of("", (Example(str(n), a, tuple(b)) for n, (a, b) in enumerate(rows)))
    write_corpus(corpus, tmp_path / "out", Toolkit.create(None), layout)
    assert read_corpus(tmp_path / "out").stats.fingerprint == corpus.stats.fingerprint


def test_the_commands_count_a_corpus_and_convert_it_without_loss(cli, write, tmp_path):
    path = write("a.tsv", [("She go home.", "She goes home.", "She went home."), ("Hi.", "Hi.")])
    stats = cli("data", "stats", path, "--lang", "en", "--json").json
    assert (stats["sentences"], stats["erroneous"], stats["references"]) == (2, 1, 3)

    assert cli("data", "convert", path, "--out", tmp_path / "a.m2").status == 0
    references = "She goes home .", "She went home ."
    assert content(tmp_path / "a.m2") == [("She go home .", references), ("Hi .", ("Hi .",))]

    parallel = ",".join(str(tmp_path / name) for name in ("s", "r1", "r2"))
    assert cli("data", "convert", path, "--out", parallel).status == 0
    assert cli("data", "stats", parallel, "--json").json == stats


def test_a_failed_conversion_leaves_the_old_file(cli, write):
    source, old = write("a.jsonl", '{"source": "a\\tb", "target": "c"}\n'), write("a.tsv", "old")
    result = cli("data", "convert", source, "--out", old)
    assert (result.status, old.read_text()) == (2, "old")
    assert "holds a tab" in result.err


def test_pooled_alignments_take_their_reference_from_the_t_line(write, cli, tmp_path):
    edits = f"A 0 0|||M|||很{TAIL}0\nT0-A1 很 好\nA 0 1|||S|||很 好{TAIL}0\n"
    path = write("a.m2", "S 好\nT0-A0 很 好\n" + edits)
    assert content(path) == [("好", ("很 好",))]
    cli("data", "convert", path, "--out", tmp_path / "b.m2")
    assert read_corpus(tmp_path / "b.m2").stats == read_corpus(path).stats


def test_nlpcc_and_lang8_take_an_uncorrected_sentence_as_correct(write):
    nlpcc = write("data.train", "1\t2\t我门去。\t我们去。\t我们走。\n2\t0\t你好。\n")
    assert content(nlpcc) == [("我门去。", ("我们去。", "我们走。")), ("你好。", ("你好。",))]
    url = "http://example.org/1"
    lang8 = write("entries", f"1\t77\t{url}\t0\tHe go .\tHe goes .\n\n0\t78\t{url}\t0\tHi .\n")
    assert content(lang8) == [("He go .", ("He goes .",)), ("Hi .", ("Hi .",))]
    with pytest.raises(GecpError, match="line 1: expected sentence number, count"):
        content(write("a.tsv", CLEAN), layout="nlpcc")


def test_nucle_essays_become_sentences_with_a_reference_for_each_teacher(write):
    def mistake(paragraph, start, end, kind, correction):
        place = f'start_par="{paragraph}" start_off="{start}" end_par="{paragraph}" end_off="{end}"'
        return (
            f"<MISTAKE {place}>\n<TYPE>{kind}</TYPE>\n<CORRECTION>{correction}</CORRECTION>\n"
            "</MISTAKE>\n"
        )

    first = mistake(1, 3, 5, "SVA", "goes") + mistake(1, 18, 21, "ArtOrDet", "")
    second = mistake(1, 3, 5, "Vt", "went") + mistake(0, 0, 5, "Um", "")
    essay = (
        '<DOC nid="1">\n<TEXT>\n<TITLE>\nR & D\n</TITLE>\n<P>\nHe go home. It is the fine.\n</P>\n'
        f'</TEXT>\n<ANNOTATION teacher_id="1">\n{first}</ANNOTATION>\n'
        f'<ANNOTATION teacher_id="2">\n{second}</ANNOTATION>\n</DOC>\n'
    )
    assert content(write("nucle.sgml", essay * 2)) == 2 * [
        ("R & D", ("R & D", "R & D")),
        ("He go home.", ("He goes home.", "He went home.")),
        ("It is the fine.", ("It is fine.", "It is the fine.")),
    ]
    with pytest.raises(GecpError, match="line 1: <DOC> has no </DOC>"):
        content(write("cut.sgml", essay[:-20]))


def test_cged_markup_need_not_be_well_formed(write):
    documents = "".join(
        f'<TEXT id="1">\n{source}\n</TEXT>\n<CORRECTION>\n{target}\n</CORRECTION>\n'
        '<ERROR start_off="1"end_off="2"type="S"></ERROR>\n</DOC>\n'
        for source, (target,) in CONTENT
    )
    assert content(write("cged.xml", documents.encode("gb18030"))) == CONTENT
