"""Tiny models with random weights, in the layouts of published correctors."""

import json

import torch
import transformers
from safetensors.torch import save_file

HUB_LABELS = ["<OOV>", "$KEEP", "$DELETE", "$APPEND_a", "$TRANSFORM_VERB_VB_VBZ", "<PAD>"]


def write_hub_gector(backbone, folder):
    """Write a model as the gector package does, and return its tokenizer and its modules."""
    torch.manual_seed(0)
    encoder = transformers.AutoModel.from_pretrained(backbone, add_pooling_layer=False).eval()
    encoder.resize_token_embeddings(encoder.config.vocab_size + 1, mean_resizing=False)
    width = encoder.config.hidden_size
    modules = torch.nn.ModuleDict(
        {
            "bert": encoder,
            "label_proj_layer": torch.nn.Linear(width, len(HUB_LABELS) - 1),
            "d_proj_layer": torch.nn.Linear(width, 2),
        }
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone)
    tokenizer.add_tokens(["$START"], special_tokens=True)
    tokenizer.save_pretrained(folder)
    save_file(modules.state_dict(), folder / "model.safetensors")
    config = {"model_id": str(backbone), "id2label": dict(enumerate(HUB_LABELS))}
    (folder / "config.json").write_text(json.dumps(config), "utf-8")
    return tokenizer, modules
