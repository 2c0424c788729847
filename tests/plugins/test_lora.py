"""Fine-tunes a tiny chat model with LoRA."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

import gecp
from gecp_llm.config import LlmConfig

LORA = {"llm.lora": 16, "llm.learning_rate": 5e-3, "llm.warmup_steps": 5, "llm.clean_share": 1}
LORA |= {"llm.prompt": "Fix", "llm.precision": "float32"}
TEMPLATE = (
    "{% for m in messages %}<a>{{ m.role }}\n{{ m.content }}<z>\n{% endfor %}"
    "{% if add_generation_prompt %}<a>assistant\n{% endif %}"
)
WORDS = st.lists(st.sampled_from("She go home a cat <z> é .".split()), min_size=1, max_size=7)


@pytest.fixture(scope="module")
def chat(pairs, tmp_path_factory):
    """A Llama with random weights, and with subwords over bytes as real chat models have."""
    import torch
    import transformers
    from tokenizers import ByteLevelBPETokenizer

    subwords, folder = ByteLevelBPETokenizer(), tmp_path_factory.mktemp("llama")
    subwords.train([str(pairs["en"])], 400, 1, False, ["<a>", "<z>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=subwords._tokenizer, eos_token="<z>", chat_template=TEMPLATE
    )
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), num_attention_heads=2, eos_token_id=1, **sizes
    )
    torch.manual_seed(0)
    model = transformers.LlamaForCausalLM(config)
    torch.nn.init.normal_(model.lm_head.weight, std=0.3)  # It stays frozen, so it must be strong.
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def train(chat, pairs, steps, **more):
    data = {"backbone": chat, "train": pairs["en"], "dev": pairs["en"]}
    return gecp.train("en", model="llm", settings=LORA | {"steps": steps} | more, **data)


@pytest.fixture(scope="module")
def tuned(chat, pairs, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GECP_HOME", str(tmp_path_factory.mktemp("lora-home")))
        return train(chat, pairs, 120).path


def test_it_learns_its_pairs_and_its_edits_have_real_confidences(tuned, pairs):
    examples, corrector = list(gecp.read_corpus(pairs["en"])), gecp.load(tuned)
    results = corrector.correct(example.source for example in examples)
    assert [result.corrected for result in results] == [e.references[0] for e in examples]
    assert all(0.5 < edit.confidence < 1 for result in results for edit in result.edits)
    assert not corrector.correct(["She go home."], threshold=1)[0].edits


def test_peft_alone_loads_the_adapter_and_gives_the_same_answer(chat, tuned):
    import peft
    import transformers

    model = peft.AutoPeftModelForCausalLM.from_pretrained(tuned / "adapter")
    tokenizer = transformers.AutoTokenizer.from_pretrained(chat)
    messages = LlmConfig.read(tuned).chat("She go home.")
    prompt = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    answer = model.generate(**prompt, max_new_tokens=9)[0, prompt["input_ids"].shape[1] :]
    assert tokenizer.decode(answer) == "She goes home.<z>"


@cache
def float32_rewriters(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gecp_torch.inference._half_precision", lambda network: None)
        return [gecp.load(folder, engine=engine)._predictor for engine in ("torch", "reference")]


@pytest.mark.parametrize("beam", [1, 3])
@settings(max_examples=8)
@given(sentences=st.lists(WORDS, min_size=2, max_size=4))
def test_neither_the_draft_nor_the_batch_changes_an_answer(tuned, beam, sentences):
    fast, plain = float32_rewriters(tuned)
    fast.decoding = plain.decoding = plain.decoding.model_copy(update={"beam": beam})
    fast.forget(), plain.forget()
    sources = [*map(plain.codec.encode_source, sentences)]
    for source, (batched,) in zip(sources, plain.generate(sources), strict=True):
        ((alone,),) = fast.generate([source])
        assert alone.ids == batched.ids
        assert alone.log_probs == pytest.approx(batched.log_probs, abs=2e-3)


def test_csa_trains_it_further_and_an_attack_is_guided_by_it(tuned, pairs):
    data = {"train": pairs["en"], "dev": pairs["en"]}
    options = {"csa.cycles": 1, "csa.select": "last", "csa.noise": 0.5, "steps": 2}
    run = gecp.train(method="csa", start=tuned, settings=options, **data)
    old, new = (load_file(p / "adapter/adapter_model.safetensors") for p in (tuned, run.path))
    assert old.keys() == new.keys()
    assert all((old[name] != new[name]).any() for name in old)
    assert LlmConfig.read(run.path).options.prompt == "Fix"
    attacked = gecp.attack("mapping", pairs["en"], lang="en", victim=tuned, train=pairs["en"])
    assert [e.source for e in attacked.corpus] != [e.source for e in gecp.read_corpus(pairs["en"])]


def test_only_the_top_layers_get_adapters_if_so_asked(chat, pairs):
    run = train(chat, pairs, 1, **{"llm.trained_layers": 1})
    names = load_file(run.path / "adapter/adapter_model.safetensors")
    assert {name.split(".")[4] for name in names} == {"1"}


def test_what_cannot_be_trained_is_refused(chat, pairs):
    remote = {"llm.endpoint": "http://127.0.0.1:9/v1", "llm.name": "any"}
    with pytest.raises(gecp.GecpError, match="cannot be trained"):
        train(None, pairs, 1, **remote)
    with pytest.raises(gecp.GecpError, match=r"Shorten llm\.prompt"):
        train(chat, pairs, 1, **{"llm.prompt": "Fix it. " * 1000})
