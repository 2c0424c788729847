"""Contract tests for plugins. Subclass the one for your kind in a pytest module, and set `name`.

They need the extra `gecp[testing]`.
"""

import pytest

pytest.register_assert_rewrite(__name__ + ".contract", __name__ + ".judging")
pytest.register_assert_rewrite(__name__ + ".learning", __name__ + ".resources", __name__ + ".text")

from gecp.testing.judging import AttackerContract, CriticContract, MetricContract  # noqa: E402
from gecp.testing.learning import ImporterContract, ModelContract, TrainerContract  # noqa: E402
from gecp.testing.resources import CommandContract, DatasetContract, RecipeContract  # noqa: E402
from gecp.testing.text import AlignerContract, LanguageContract, TokenizerContract  # noqa: E402

__all__ = [
    "AlignerContract",
    "AttackerContract",
    "CommandContract",
    "CriticContract",
    "DatasetContract",
    "ImporterContract",
    "LanguageContract",
    "MetricContract",
    "ModelContract",
    "RecipeContract",
    "TokenizerContract",
    "TrainerContract",
]
