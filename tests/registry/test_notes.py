"""Notes and tags of runs and checkpoints."""

import pytest

from gecp_registry import Registry

pytestmark = pytest.mark.usefixtures("database")
NOTE = "It's'; DROP TABLE notes; --\n我"


def test_tags_filter_runs_and_checkpoints(cli, train_dictionary):
    first, second, _ = (train_dictionary(name=name) for name in "abc")
    assert not cli("registry", "tag", "a", "paper", "lr=1e-3", "paper").status
    assert Registry().tag(second.checkpoint, "paper") == ("paper",)
    assert [(r.run, r.tags) for r in Registry().runs(tag="paper")] == [
        (first.id, ("lr=1e-3", "paper"))
    ]
    listed = cli("registry", "checkpoints", "--tag", "paper", "--json").json
    assert [row["checkpoint"] for row in listed] == [first.checkpoint, second.checkpoint]
    assert Registry().tag("a", "paper", remove=True) == ("lr=1e-3",)
    assert Registry().best(lang="en", tag="paper").checkpoint == second.checkpoint
    assert "has no tag" in cli("registry", "tag", "a", "paper", "--remove").err
    assert "cannot be a tag" in cli("registry", "tag", "a", "fine", "two words").err
    assert Registry().tag("a") == ("lr=1e-3",)


def test_a_note_is_kept_as_text_and_goes_with_its_run(cli, train_dictionary):
    run = train_dictionary(name="a")
    for name in ("a", run.checkpoint):
        assert not cli("registry", "note", name, NOTE).status
        assert Registry().show(name)["note"] == NOTE and "我" in cli("registry", "show", name).out
    assert "The note was: It's" in cli("registry", "note", "a", "Later").err
    Registry().delete("a")
    assert Registry().show(train_dictionary(name="a").id)["note"] is None
