"""What a release's checkpoints are asked, and their answers in a form that JSON can hold."""

import gecp

TEXTS = {
    "en": ["She go home.", "We planted three tree.", "He is a teacher.", "I have cat."],
    "zh": ["我门去公园。", "他很高心。", "今天天气很好。", "这是我书。"],
}


def answers(ref, lang, engine):
    """Each text's correction, and the numbers behind them, which differ a little by processor."""
    corrector = gecp.load(ref, lang, engine=engine)
    results = corrector.correct(TEXTS[lang], typed=False)
    numbers = [edit.confidence for result in results for edit in result.edits]
    if corrector.offers("probabilities"):
        numbers += [w.probability for words in corrector.probabilities(TEXTS[lang]) for w in words]
    return {
        "corrected": [result.corrected for result in results],
        "numbers": [round(number, 5) for number in numbers],
    }
