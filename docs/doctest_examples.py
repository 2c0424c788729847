"""A Griffe extension that shows the doctest lines of an `Example:` section as code.

Griffe recognises `>>>` lines only under the heading `Examples:`, and renders any other section as
Markdown, in which those lines are nested quotations.
"""

import re
from typing import Any

import griffe


class DoctestExamples(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring and ">>>" in obj.docstring.value:
            obj.docstring.value = re.sub(r"(?m)^Example:$", "Examples:", obj.docstring.value)
