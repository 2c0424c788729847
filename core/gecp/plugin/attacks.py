"""Helpers for attackers and defences, which perturb examples or add synthetic noise."""

from gecp.corpora.reading import read_text
from gecp.correction.nbest import MAX_BEAM
from gecp.evaluation.attacks.api import check_attacks
from gecp.evaluation.attacks.perturbation import apply_perturbations, perturb
from gecp.evaluation.benchmark import correct_examples
from gecp.training.noise.fitting import corpus_errors
from gecp.training.noise.pairs import Noise

__all__ = [
    "MAX_BEAM",
    "Noise",
    "apply_perturbations",
    "check_attacks",
    "corpus_errors",
    "correct_examples",
    "perturb",
    "read_text",
]
