import pytest

from gecp.testing import ModelContract


class TestRules(ModelContract):
    name = "rules"

    @pytest.fixture
    def arguments(self):
        return {"settings": {"rules.min_count": 1}}
