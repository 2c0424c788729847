"""Imports a GECToR from any of the implementations that `Source` covers."""

from pathlib import Path

from gecp import GecpError
from gecp.plugin import Imported, ImportJob, log
from gecp_gector.allennlp import read_state_dict
from gecp_gector.config import GectorSubwords
from gecp_gector.hub import read_hub_model
from gecp_gector.network import Network
from gecp_gector.source import GectorImportOptions
from gecp_torch import encoder_from_config, find_mismatch


class GectorImporter:
    options = GectorImportOptions

    def convert(self, job: ImportJob) -> Imported:
        options: GectorImportOptions = job.options
        path = Path(job.source).expanduser()
        if path.is_file() or path.suffix == ".th":
            source = read_state_dict(path, options)
        else:
            source = read_hub_model(str(path) if path.is_dir() else job.source, options)
        chosen = options.model_dump(include={"keep_bias", "rounds", "leading_space"})
        config = source.config.model_copy(update={k: v for k, v in chosen.items() if v is not None})
        threshold = source.threshold if options.threshold is None else options.threshold
        subwords = GectorSubwords(source.tokenizer, config)
        network = Network(config, subwords, encoder_from_config(source.backbone))
        if problem := find_mismatch(network, source.weights):
            raise GecpError(
                f"{job.source} does not fit {options.backbone or 'its encoder'}: {problem}. "
                "Give the --backbone that it was trained from."
            )
        network.load_state_dict(source.weights)
        network.write(job.out)
        log.info(f"The keep bias is {config.keep_bias}, and the threshold {threshold}.")
        return Imported("gector", threshold)
