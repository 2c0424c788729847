"""Helpers for attackers and defences, which perturb examples or add synthetic noise."""

from gecp.corpora.reading import read_text
from gecp.correction.nbest import MAX_BEAM
from gecp.evaluation.attacks.api import check_attacks
from gecp.evaluation.attacks.perturbation import apply_perturbations, perturb
from gecp.evaluation.benchmark import correct_examples
from gecp.training.noise.fitting import MAX_PHRASE, extract_errors, sample_pairs
from gecp.training.noise.pairs import Noise

__all__ = [
    "MAX_BEAM",
    "MAX_PHRASE",
    "Noise",
    "apply_perturbations",
    "check_attacks",
    "correct_examples",
    "extract_errors",
    "perturb",
    "read_text",
    "sample_pairs",
]
