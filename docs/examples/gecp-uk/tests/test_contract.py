from gecp.testing import LanguageContract
from gecp_uk.forms import TRANSFORMS


class TestUkrainian(LanguageContract):
    name = "uk"
    pairs = (
        ("Я знаю що ти прийдеш.", "Я знаю, що ти прийдеш."),
        ("Він живе в Львові.", "Він живе у Львові."),
        ("Київ - столиця України.", "Київ — столиця України."),
    )


def test_a_transform_fits_many_words():
    assert [*map(TRANSFORMS["euphony"], ["вже", "Усе", "вода"])] == ["уже", "Все", None]
    assert [*map(TRANSFORMS["а>у"], ["книжка", "ліс"])] == ["книжку", None]
