"""What is particular to LaserTagger, PIE, the Levenshtein Transformer and a new GECToR."""

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from tokenizers import processors

import gecp
from gecp.plugin import Sentence, TokenEdit, Toolkit, apply_to_words
from gecp_engine import GAP, Subwords
from gecp_lasertagger import network as lasertagger
from gecp_lasertagger.tags import KEEP, KEEP_AND_ADD, Tag, derive_tags
from gecp_lasertagger.training import choose_phrases
from gecp_levenshtein.actions import Anchor, anchors, expert, with_placeholders, without
from gecp_pie.edits import COPY, EditSet, choose_suffixes
from gecp_pie.streams import encode_streams
from gecp_torch import Tagging, TagPredictor, load_masked_model
from support import by_heart

sentences = st.lists(st.sampled_from(["a", "go", "goes", "Go", "going", "to"]), max_size=6).map(
    tuple
)


@given(sentences, sentences)
def test_lasertaggers_tags_give_the_target(source, target):
    tags = enumerate(derive_tags(source, target))
    edits = [tag.edit(slot, 1) for slot, tag in tags if tag.kind != KEEP]
    assert tuple(apply_to_words(source, edits)) == target


def test_lasertaggers_phrases_are_those_that_most_pairs_need():
    the, very = Tag(KEEP_AND_ADD, ("the",)), Tag(KEEP_AND_ADD, ("very",))
    assert choose_phrases([[very] * 3, [the], [the]], 1) == [("the",)]


def test_lasertaggers_parallel_passes_equal_decoding_word_by_word(trained):
    network = lasertagger.read_network(trained("lasertagger", "en")).eval().requires_grad_(False)
    torch.manual_seed(0)
    for weight in network.decoder.parameters():  # Each tag then depends on the earlier ones.
        weight += torch.randn_like(weight)
    words = ("I", "like", "very", "it", "much", "to", "to", "tree")
    encoded, tags, expected = network._encode([words]), [Tag()] * (len(words) + 1), []
    for slot in range(len(tags)):
        choices = [*network._choices(network._decode(encoded, [tags]), [*words, ""])][slot]
        probability, tags[slot] = max(choices)
        expected.append(probability)
    assert len(set(tags)) > 1
    (tagging,) = network.tag([words])
    assert tagging.probabilities == pytest.approx(expected[:-1], abs=1e-4)


def test_lasertaggers_feed_forward_decoder_learns_too(backbone, pairs):
    settings = by_heart("lasertagger", decoder="feed-forward")
    data = {"train": pairs["en"], "dev": pairs["en"], "backbone": backbone}
    run = gecp.train("en", model="lasertagger", settings=settings, **data)
    assert run.dev.value == 1
    assert lasertagger.read_network(run.path).decoder is None


@given(sentences, sentences)
def test_pies_edits_reach_the_target_in_rounds(source, target):
    edits, words = EditSet([("", "es"), ("es", "ing")], {("to", "go")}), source
    for _ in range(len(target) + 1):
        slots = enumerate(zip(edits.derive(words, target), ("", *words), strict=True))
        changes = [(slot, edit, word) for slot, (edit, word) in slots if edit.operation != COPY]
        assert all(edits.allowed(word)[edit.operation] for _, edit, word in changes)
        words = apply_to_words(words, [edits.to_tokens(e, n, word, 1) for n, e, word in changes])
    assert tuple(words) == target


def test_pies_suffixes_are_those_that_serve_the_most_words():
    pairs = [("makes", "making"), ("takes", "taking"), *[("this", "these")] * 5, ("a", "an")]
    assert choose_suffixes(pairs, 1) == [("es", "ing")]


@torch.no_grad()
@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_pies_masks_leave_the_words_alone_and_do_not_see_their_own(backbone, kind):
    loaded = load_masked_model(str(backbone))
    subwords, sizes = Subwords(loaded.tokenizer, loaded.unknown), {"num_hidden_layers": 1}
    sizes |= {
        "hidden_size": 32,
        "num_attention_heads": 2,
        "intermediate_size": 8,
        "pad_token_id": 0,
    }
    config = transformers.AutoConfig.for_model(kind, vocab_size=1000, **sizes)
    encoder = transformers.AutoModel.from_config(config).eval()
    batch = [("She", "go", "home"), ("She", "goes", "home"), ("I", "have", "a", "cats", ".")]
    streams = encode_streams(encoder, subwords, loaded.mask, batch)
    ids, starts = subwords.encode_sentence(batch[0])
    plain = encoder(torch.tensor([ids])).last_hidden_state[0, starts]
    assert torch.allclose(streams.word[:4], plain, atol=1e-5)
    assert torch.allclose(streams.replace[2], streams.replace[6], atol=1e-6)
    assert not torch.allclose(streams.append[2], streams.append[6], atol=1e-4)


@given(sentences, sentences.filter(lambda target: len(target) <= 4))
def test_the_experts_actions_give_the_target(draft, target):
    deleted, inserted = expert(draft, target)
    masked = with_placeholders(without(draft, deleted), [*map(len, inserted)])
    fills = (word for words in inserted for word in words)
    assert tuple(next(fills) if word == GAP else word for word in masked) == target
    assert len(anchors(draft, masked)) == len(masked) + 1


def test_a_drafts_anchors_name_the_replaced_and_the_missing_words():
    source = "She", "go", "to", "home"
    assert anchors(source, ("She", GAP, "home", GAP)) == [
        Anchor(0),
        Anchor(1),
        Anchor(2, replaced=2, missing=3),
        Anchor(4),
        Anchor(4),
    ]


@pytest.mark.parametrize(("cold_epochs", "moves"), [(3, False), (2, True)])
def test_gectors_cold_epochs_train_only_the_heads(backbone, pairs, cold_epochs, moves):
    settings = {"gector": {"epochs": 3, "cold_epochs": cold_epochs}}
    data = {"train": pairs["en"], "dev": pairs["en"], "backbone": backbone}
    run = gecp.train("en", model="gector", settings=settings, **data)
    before, after = (load_file(folder / "model.safetensors") for folder in (backbone, run.path))
    name = "encoder.layer.1.output.dense.weight"
    assert torch.equal(before[f"bert.{name}"], after[f"encoder.{name}"]) != moves
    assert after["label_head.weight"].any()


@pytest.fixture
def xlnet(backbone, tmp_path):
    """A tiny XLNet, whose special tokens all come after the text."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone)
    torch.manual_seed(0)
    config = transformers.XLNetConfig(
        vocab_size=len(tokenizer), d_model=32, n_layer=1, n_head=2, d_inner=64, pad_token_id=0
    )
    transformers.XLNetLMHeadModel(config).save_pretrained(tmp_path / "xlnet")
    closing = [("[SEP]", 3), ("[CLS]", 2)]
    template = processors.TemplateProcessing("$A [SEP] [CLS]", special_tokens=closing)
    tokenizer.backend_tokenizer.post_processor = template
    fast = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer.backend_tokenizer, unk_token="[UNK]"
    )
    fast.save_pretrained(tmp_path / "xlnet")
    return tmp_path / "xlnet"


def test_gector_trains_from_xlnet(xlnet, write):
    data = write("pairs.tsv", [("go home.", "I go home."), ("I go home.", "I go home.")])
    given = {"train": data, "dev": data, "backbone": xlnet, "settings": by_heart("gector", 80)}
    run = gecp.train("en", model="gector", **given)
    assert gecp.load(run.path).correct(["go home."])[0].corrected == "I go home."


@pytest.mark.parametrize("spans", [[(2, 3), (3, 4)], [(2, 4)], [(2, 3)], [(3, 4)]])
def test_one_copy_of_a_doubled_word_stays(trained, spans):
    def tag(batch):
        return [Tagging([TokenEdit(*span, ()) for span in spans], []) for _ in batch]

    network = lasertagger.read_network(trained("lasertagger", "en"))
    predictor = TagPredictor(network, tag, Toolkit.create("en"), "torch", rounds=1)
    words = "They", "came", "to", "to", "school"
    (edits,) = predictor.predict([Sentence(" ".join(words), words)], 0.5)
    assert apply_to_words(words, edits) == ["They", "came", "to", "school"]
