"""Compiles a table as a paper would include it."""

import subprocess


def compiles(table):
    paper = table.with_name("paper.tex")
    body = rf"\begin{{document}}\input{{{table.name}}}\end{{document}}"
    paper.write_text(rf"\documentclass{{article}}{body}", "utf-8")
    command = (
        "pdflatex",
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-no-shell-escape",
        paper.name,
    )
    done = subprocess.run(command, cwd=paper.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return paper.with_suffix(".pdf").is_file()
