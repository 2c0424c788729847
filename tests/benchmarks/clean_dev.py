"""Prints 1,000 correct sentences for `gecp train --clean`, none of which `recipes.py` scores.

python tests/benchmarks/clean_dev.py LANG DATA > clean.txt
"""

import sys
from pathlib import Path

from recipes import CLEAN

from gecp.corpora.reading import read_text

if __name__ == "__main__":
    lang, data = sys.argv[1:]
    text = [e.source for e in read_text(Path(data, lang, "text/common-voice.txt"))]
    for n in range(0, CLEAN, 2):  # Each lies halfway between two of the scored sentences.
        print(text[(2 * n + 1) * len(text) // (2 * CLEAN)])
