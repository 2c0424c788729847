"""What a run learns from when it uses the starter corpus."""

from gecp.plugin import Toolkit
from gecp.training.settings import Settings
from gecp.training.starter import Starter


def test_pairs_get_more_errors_and_most_of_the_text_stays_correct(write, tmp_path):
    language = Toolkit.create("zh").language
    text = [f"第{n}座桥建在这条河的上游。" for n in range(90)]
    pairs = [(f"我门在第{n}个房间里学习。", f"我们在第{n}个房间里学习。") for n in range(50)]
    write("text.txt", "\n".join(text))
    write("pairs.tsv", pairs)
    starter = Starter.open(type("Pack", (type(language),), {"starter": tmp_path})())

    def training(seed, **noise):
        corpus = starter.training_pairs(["language"], Settings(lang="zh", seed=seed, noise=noise))
        return {example.references[0]: example.source for example in corpus}

    sources = training(1)
    assert sources == training(1) != training(2)
    assert sources.keys() == {*text, *(right for _, right in pairs)}
    assert 20 <= sum(sources[sentence] != sentence for sentence in text) <= 30
    assert sum(sources[right] != wrong for wrong, right in pairs) >= 35
    assert len(training(1, sentences=10)) == 20
