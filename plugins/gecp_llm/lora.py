"""Fine-tunes a chat model with LoRA (Hu et al., 2022), and loads the result."""

from pathlib import Path
from typing import Any

import peft

from gecp.plugin import FitJob, Toolkit
from gecp_engine.decoding import Rewriter
from gecp_llm.config import ADAPTER, LlmConfig
from gecp_llm.local import ChatBackbone
from gecp_llm.network import as_encoder_decoder
from gecp_llm.options import LlmOptions
from gecp_torch import Pair, Task, training_pairs
from gecp_torch.encoder_decoder import EncoderDecoderOptions

SCORING_PASSES = 2  # Decoding the dev set takes as long as this many forward passes.
_WHOLE_SOFTMAX = EncoderDecoderOptions.model_validate({"sampled_subwords": 0})


def make_task(config: LlmConfig, job: FitJob) -> Task[Pair]:
    backbone = ChatBackbone.load(str(config.backbone))
    if job.start and (job.start / ADAPTER).is_dir():
        adapted = _with_adapter(backbone.model, job.start, trainable=True)
    else:
        adapted = peft.get_peft_model(backbone.model, _new_adapter(backbone.model, job.options))
    model = as_encoder_decoder(backbone, config, job.toolkit)  # PEFT has changed it in place.
    cost = model.codec.vocabulary.cost
    pairs = training_pairs(job, cost, model.codec.limit)
    loss = model.prepare_loss(_WHOLE_SOFTMAX, ())

    def save(folder: Path) -> None:
        config.write(folder)
        adapted.save_pretrained(str(folder / ADAPTER), save_embedding_layers=False)
        (folder / ADAPTER / "README.md").unlink(missing_ok=True)  # PEFT writes an empty card.

    return Task(
        network=model.network,
        items=pairs,
        prepare=lambda shard: training_pairs(shard, cost, model.codec.limit),
        length=lambda pair: 2 + max(sum(map(cost, pair.words)), sum(map(cost, pair.target))),
        loss=lambda batch: loss([*map(model.encode, batch)]),
        save=save,
        cost=cost,
        scoring_passes=SCORING_PASSES,
        rate_factor=lambda _: 1.0,
    )


def load_tuned(folder: Path, config: LlmConfig, toolkit: Toolkit, engine: str) -> Rewriter:
    backbone = ChatBackbone.load(str(config.backbone), exact=engine == "reference")
    _with_adapter(backbone.model, folder, trainable=False).merge_and_unload()
    return as_encoder_decoder(backbone, config, toolkit).rewriter(toolkit, engine, backbone.name)


def _new_adapter(model: Any, options: LlmOptions) -> peft.LoraConfig:
    frozen = range(model.config.num_hidden_layers - options.trained_layers)
    return peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=options.lora,
        lora_alpha=2 * options.lora,
        lora_dropout=options.dropout,
        target_modules="all-linear",
        exclude_modules=rf"\D*\.({'|'.join(map(str, frozen))})\..*" if frozen else None,
    )


def _with_adapter(model: Any, folder: Path, trainable: bool) -> Any:
    return peft.PeftModel.from_pretrained(
        model, str(folder / ADAPTER), is_trainable=trainable, strict_adapter_check="error"
    )
