"""`gecp explain`. Each architecture's own rounds are tested with the architectures."""

import pytest

import gecp


@pytest.mark.parametrize("network", ["bart", "t5", "transformer", "bert-fuse"])
def test_each_network_gives_a_heat_map_and_then_corrects_as_before(seq2seqs, network):
    corrector = gecp.load(seq2seqs(network), engine="torch")
    before = corrector.correct(["I have cat."])
    ((attention,), _) = (e.attention for e in corrector.explain("She go home. I have cat."))
    assert attention.source[1:-1] == ("She", "go", "home", ".")
    assert attention.output[:2] == ("She", "goes")
    assert len(set(attention.weights)) == len(attention.output)
    corrector.forget()
    assert corrector.correct(["I have cat."]) == before


def test_the_page_has_a_row_for_each_mark_and_keeps_text_as_text(cli, trained, tmp_path):
    page, checkpoint = tmp_path / "page.html", trained("esdesc", "en")
    assert cli("explain", "She go home. <b>", "--checkpoint", checkpoint, "--out", page).status == 0
    html = page.read_text("utf-8")
    assert "<b>" not in html and "&lt;b&gt;" in html
    assert all(f"<tr><th>{name}<td" in html for name in ("&lt;s1&gt;", "goes", "&lt;/s1&gt;"))


def test_what_cannot_be_explained_is_named(cli, trained, train_dictionary):
    def error(text, checkpoint, *flags):
        return cli("explain", text, "--checkpoint", checkpoint, *flags).err

    seq2seq = trained("seq2seq", "en")
    assert "show its work" in error("She go.", train_dictionary().path)
    assert "engine torch" in error("She go.", seq2seq, "--engine", "int8")
    assert all("1,000 characters" in error(text, seq2seq) for text in (" ", "a" * 1001))
    assert ".html" in error("She go.", seq2seq, "--out", "page.png")
