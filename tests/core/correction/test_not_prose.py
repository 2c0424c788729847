"""Paths, identifiers, numbers, markup and tables are never edited as prose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.plugin import TokenEdit, Toolkit
from gecp.training.noise.pairs import Noise
from support.dictionary import corrector

TABLE = {"go": "goes", "friday": "Friday", "english": "English", "and": "&", "门": "们"}


def fix(text, kind="auto", lang="en"):
    return gecp.correct_document(corrector(lang, TABLE), text, kind).corrected


@pytest.mark.parametrize(
    "name",
    r"""slides/friday.pdf friday.pdf /home/go/ ~/friday ../go C:\go\friday.txt .go *.go go/friday
    go.home.now go_home goHome go() --go -go @friday #friday $friday {friday} {{go}} go=friday
    go::friday Table~\ref{tab:english} \cite[go]{english,friday} $go+1$ \(go\) &go;
    <go> print(friday) go[friday] go++""".split(),
)
@pytest.mark.parametrize("kind", ["auto", "markdown"])
def test_a_name_or_a_command_stays(name, kind):
    assert fix(f"She go to {name} on friday.", kind) == f"She goes to {name} on Friday."


def test_a_tag_keeps_its_attributes():
    assert (
        fix('She go <a class="go" title="on friday">.')
        == 'She goes <a class="go" title="on friday">.'
    )


@pytest.mark.parametrize("name", ["大门.docx", "D:\\大门\\a.txt", "/home/大门/a"])
def test_a_chinese_file_name_stays(name):
    assert fix(f"我门看看，{name}在这里。", lang="zh") == f"我们看看，{name}在这里。"


def test_a_new_word_keeps_its_distance_from_a_path():
    class Inserter:
        def predict(self, sentences, threshold):
            return [[TokenEdit(2, 2, ("the",)), TokenEdit(3, 3, ("folder",))]]

    (result,) = gecp.Corrector(Inserter(), Toolkit.create("en")).correct(["Look in /etc/ now."])
    assert result.corrected == "Look in the /etc/ folder now."


@pytest.mark.parametrize("number", ["１２，５００", "12，500", "３．１４", "１２：３０", "三十五"])
@pytest.mark.parametrize("kind", ["language", "corruption", "direct"])
def test_noise_leaves_a_number_whole(number, kind):
    text = gecp.Corpus.of("", [gecp.Example("1", f"价格是{number}元，很贵。", ())])
    pairs = list(Noise("zh", 0.9, kind, text).pairs(text, 40, 0))
    assert all(number in pair.source for pair in pairs)
    assert len({pair.source for pair in pairs}) > 5


def marked(text):
    """A document in which GO is prose and `go` is not, and its correction."""
    return text.replace("GO", "go"), text.replace("GO", "goes")


def test_only_the_prose_of_html_changes():
    source, wanted = marked("""<!DOCTYPE html>\r\n<html><head><title>She GO</title>
<style>p { go: go }</style><script>if (a<b) go ("<p> go </p>")</script></head>
<body class="go"><!-- she go --><p title='she go'>She <em>GO</em> home &amp; it
   GO&nbsp;on, <code>go <b>go</b></code> GO or<br>GO &lt; {{ go }}.<pre>
go
</pre><ul><li>He GO<li><a href="go">it GO</a></ul><textarea>go</textarea> It GO""")
    assert fix(source, "html") == wanted


def test_no_edit_writes_markup():
    assert [fix("Tea and cake.", kind) for kind in ("html", "latex")] == ["Tea and cake."] * 2


def test_only_the_prose_of_latex_changes():
    source, wanted = marked(r"""\documentclass{article}
\newcommand{\be}{\begin{equation} go}
\begin{document}
\section*[go]{She GO}\label{go}
She \emph{GO} home\footnote{It GO.} and ``it'' % she go
GO, see Table~\ref{tab:english}, \citep[go][go]{go} or \url{a%20/go} GO 5\% GO.

\unknown[go]{go}{go} GO $go$ \[ go \] \verb|go $| {\bf GO} \LaTeX GO \href{a#go}{go}
\begin{itemize}[go]\item[go] He GO \item GO \end{itemize}
\begin{lstlisting}[go]
go $ { %
\end{lstlisting}
\begin{align*} go \end{align*}
\begin{table}[go]\begin{tabular}{go} GO & GO \\ GO \end{tabular}\caption{It GO}\end{table}
\end{document}
go""")
    assert fix(source, "latex") == wanted


@pytest.mark.parametrize(
    ("kind", "pieces"),
    [
        ("html", ["<p>", "</p>", "<b>", "</b>", "&amp;", "&", "<", "<!--x-->", "\n", " ", "go"]),
        ("latex", ["{", "}", "\\emph", "\\x", "$", "%", "\\\\", "[", "]", "\n", " ", "go", "\\"]),
    ],
)
@given(data=st.data())
def test_any_markup_is_kept_or_refused(kind, pieces, data):
    text = "".join(data.draw(st.lists(st.sampled_from(pieces), max_size=12)))
    try:
        corrected = fix(text, kind)
    except gecp.GecpError as error:
        assert "line" in str(error)
    else:
        assert corrected.replace("goes", "go") == text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", "She go.\nIt costs $5 {a\n", "a.tex: The LaTeX cannot be read near line"),
        ("a.tex", "{" * 5000, "nested too deeply"),
        ("a.html", "<p>She go.\n<code>She go.", "no end for <code> of line 2"),
        ("a.md", "".join(f"{'  ' * n}- Item\n" for n in range(60)), "too deeply at line 49"),
        ("a.md", "> " * 200 + "She go.\n", "too deeply at line 1"),
        ("e.csv", "3,li wei,She go home,c\n", "is a table"),
        ("e.jsonl", '{"text": "She go home."}\n', "is a table"),
        ("e.txt", "3,li wei,She go home,c\n", "looks like a table"),
        ("e.txt", "id;text\n1;She go, I say\n", "looks like a table"),
        ("e.txt", "a\tShe go home.\nb\tHe go.\n", "looks like a table"),
        ("e.py", "go = 1\n", "or a program"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_as_prose_is_refused(cli, write, train_dictionary, name, text, message):
    train_dictionary()
    path = write(name, text)
    result = cli("correct", path, "--in-place")
    assert (result.status, path.read_text()) == (2, text)
    assert message in result.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "".join(f"{'  ' * n}- Item\n" for n in range(10)) + "\nShe GO home.\n"),
        ("a.HTML", '<p class="go">She GO home.</p>\n'),
        ("a.txt", "<!doctype html>\n<script>go</script>She GO home.\n"),
        ("a.tex", "She GO home. % go\n"),
        ("a.txt", "She GO past rooms 1,2,3 today.\n"),
        ("a.txt", "1.\tShe GO home.\n2.\tHe GO too.\n"),
        ("a.txt", "Well, she GO 1,000 miles.\nYes, he GO 2,000.\n"),
    ],
    ids=range(7),
)
def test_a_file_is_read_by_its_kind(cli, write, train_dictionary, name, text):
    train_dictionary()
    source, wanted = marked(text)
    assert cli("correct", write(name, source)).out == wanted
    checked = cli("correct", write(name, source), "--check")
    assert (checked.status, checked.out.count("'go' -> 'goes'")) == (1, text.count("GO"))


def test_a_table_within_a_text_is_left_alone_and_a_tab_survives(capsys):
    source, wanted = marked("She GO.\n\nname|text\nli|he go\n\nIt GO.")
    assert fix(source) == wanted
    assert "Leaving 2 line(s) unchecked, which look like a table" in capsys.readouterr().err
    assert (
        corrector("en", {"so": ""}).correct(["It is so\tgood."])[0].corrected == "It is so\tgood."
    )
