"""Writes a release's fixtures: a home folder of tiny runs, an export, and the public surface.

Install the release. Then, with the folder `tests` on PYTHONPATH and HF_HUB_CACHE set to
/tmp/gecp-release/hub, run: python tests/releases/freeze.py tests/releases/COMMIT
Never run it again for a release that is frozen.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import torch
import transformers

from support import by_heart, install_plugin

WORK = Path("/tmp/gecp-release")  # Runs store their data's paths, so tests must know this one.
PAIRS = {
    "en": [
        ("She go home.", "She goes home."),
        ("We planted three tree.", "We planted three trees."),
        ("He is a teacher.", "He is a teacher."),
        ("I have cat.", "I have a cat."),
    ],
    "zh": [
        ("我门去公园。", "我们去公园。"),
        ("他很高心。", "他很高兴。"),
        ("今天天气很好。", "今天天气很好。"),
        ("这是我书。", "这是我的书。"),
    ],
}
PROMPT = "Fix"


def write_backbones():
    """A BERT and a BART with random weights, and a chat model that knows the English pairs."""
    english = " ".join(text for pair in PAIRS["en"] for text in pair).replace(".", " .")
    chinese = "".join(text for pair in PAIRS["zh"] for text in pair)
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[", "]", PROMPT]
    words = dict.fromkeys([*special, *english.split(), *chinese])
    tokenizer = transformers.BertTokenizer(
        vocab={word: number for number, word in enumerate(words)}, do_lower_case=False
    )
    tokenizer.chat_template = "{% for m in messages %}{{ m.content }} [SEP] {% endfor %}"
    sides = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    ends = {"vocab_size": len(words), "bos_token_id": 2, "eos_token_id": 3, "pad_token_id": 0}
    torch.manual_seed(0)
    models = {
        "bert": transformers.BertForMaskedLM(
            transformers.BertConfig(
                vocab_size=len(words),
                hidden_size=32,
                num_hidden_layers=1,
                num_attention_heads=2,
                intermediate_size=32,
                max_position_embeddings=128,
            )
        ),
        "bart": transformers.BartForConditionalGeneration(
            transformers.BartConfig(
                **{f"{s}_{key}": n for s in ("encoder", "decoder") for key, n in sides.items()},
                **ends,
                d_model=32,
                decoder_start_token_id=3,
                max_position_embeddings=128,
                init_std=0.2,
            )
        ),
        "chat": transformers.GPT2LMHeadModel(
            transformers.GPT2Config(**ends, n_embd=32, n_layer=1, n_head=2, n_positions=128)
        ),
    }
    chats = [f"{PROMPT} [SEP] {wrong} [SEP] {right} [SEP]" for wrong, right in PAIRS["en"]]
    ids = tokenizer(chats, add_special_tokens=False, padding=True, return_tensors="pt").input_ids
    optimizer = torch.optim.Adam(models["chat"].parameters(), 5e-3)
    for _ in range(200):
        models["chat"](ids, labels=ids).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    for name, model in models.items():
        model.save_pretrained(name)
        tokenizer.save_pretrained(name)


def write_gector():
    encoder = transformers.AutoModel.from_pretrained("bert")
    labels = ["$KEEP", "$APPEND_a", "$REPLACE_goes", "$TRANSFORM_AGREEMENT_PLURAL", "@@UNKNOWN@@"]
    modules = {
        "text_field_embedder.token_embedder_bert.bert_model": encoder,
        "tag_labels_projection_layer._module": torch.nn.Linear(32, len(labels)),
        "tag_detect_projection_layer._module": torch.nn.Linear(32, 4),
    }
    state = {f"{n}.{k}": t for n, module in modules.items() for k, t in module.state_dict().items()}
    torch.save(state, "gector.th")
    Path("labels.txt").write_text("\n".join(labels))


def freeze_stored(out):
    import gecp
    from gecp_registry import Registry
    from gecp_torch.snapshots import Snapshots
    from support.frozen import answers

    for lang, pairs in PAIRS.items():
        rows = [*pairs, *((right, right) for _, right in pairs)]
        Path(f"{lang}.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    write_backbones()
    write_gector()

    def train(name, lang, model, more=(), **given):
        settings = {} if model == "llm" else by_heart(model, 200)
        settings.pop("gector.train_embeddings", None)
        data = dict.fromkeys(("train", "dev"), f"{lang}.tsv")
        settings |= dict(more)
        return gecp.train(lang, name=name, model=model, settings=settings, **data, **given)

    imported = gecp.import_checkpoint("gector", "gector.th", "en", settings={"backbone": "bert"})
    # With the folder hidden from the run, the checkpoint keeps a name that is no absolute path.
    hub = Path("hub/models--chat")
    shutil.move("chat", hub / "snapshots" / ("0" * 40))
    (hub / "refs").mkdir()
    (hub / "refs" / "main").write_text("0" * 40)
    runs = {
        "tagger": train("tagger", "en", "tagger", {"caution": 1.5}, backbone="bert"),
        "seq2seq": train("seq2seq", "en", "seq2seq", backbone="bart"),
        "seq2seq-zh": train("seq2seq-zh", "zh", "seq2seq", backbone="bert"),
        "esdesc": train("esdesc", "en", "esdesc", backbone="bert"),
        "gector": train("gector", "en", "gector", start=imported.id),
        "llm": train("llm", "en", "llm", {"llm.prompt": PROMPT}, backbone="chat"),
        "csa": train(
            "csa", "zh", "tagger", {"steps": 12, "csa.cycles": 2}, backbone="bert", method="csa"
        ),
    }
    Registry().set_alias("production", runs["tagger"].checkpoint)
    gecp.evaluate(runs["seq2seq"].checkpoint, "en.tsv", metric="gleu")
    gecp.export(runs["tagger"].checkpoint, "export")

    # Two runs that differ only in name: one is interrupted while it tunes, and one is not.
    tuning = {"steps": 60, "tagger.snapshot_seconds": 0, "tagger.post_rate": 1}
    given = {"backbone": "bert", "tune": "zh.tsv"}
    runs["whole"] = train("whole", "zh", "tagger", tuning, **given)
    save = Snapshots.save

    def save_and_stop(snapshots, step):
        save(snapshots, step)
        if step == 30 and "tune" in snapshots._path.parts:
            raise KeyboardInterrupt

    Snapshots.save = save_and_stop
    try:
        train("interrupted", "zh", "tagger", tuning, **given)
    except KeyboardInterrupt:
        Snapshots.save = save

    registry = Registry()
    expected = {
        "answers": {n: answers(run.checkpoint, run.lang, "reference") for n, run in runs.items()},
        "export": answers("export", "en", "auto"),
        "shown": {run.name: registry.show(run.run) for run in registry.runs()},
        "scores": {
            row.checkpoint: registry.show(row.checkpoint)["scores"]
            for row in registry.checkpoints()
        },
        "best": {lang: gecp.best(lang).checkpoint for lang in PAIRS},
    }
    (out / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", "utf-8")
    shutil.copytree("home", out / "home", ignore=shutil.ignore_patterns("cache"))
    shutil.copytree("export", out / "export")
    shutil.copytree(hub / "snapshots" / ("0" * 40), out / "chat")
    for lang in PAIRS:
        shutil.copy(f"{lang}.tsv", out)


def freeze_surface(out):
    from support.surface import declared, observed

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["GECP_HOME"] = folder
        for name, lines in (("declared", declared()), ("observed", observed(Path(folder)))):
            (out / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
        os.chdir(WORK)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir()
    (WORK / "hub/models--chat/snapshots").mkdir(parents=True)
    os.chdir(WORK)
    install_plugin(WORK, "dictionary", "support.dictionary")
    sys.path.append(str(WORK))
    os.environ["GECP_HOME"] = str(WORK / "home")
    freeze_stored(target)
    freeze_surface(target)
    shutil.rmtree(WORK)
