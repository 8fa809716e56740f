"""Finds the learned messages that are probably filed under the wrong label."""

from textnb.evaluation.corpus import Corpus, read_model
from textnb.evaluation.fitted import cross_validate
from textnb.evaluation.scores import Suspect, disputed
from textnb.model import Model


def review(model: Model, min_probability: float = 0.5) -> list[Suspect]:
    """Those that a fit to the other messages gives another class, the most surely first."""
    scores = cross_validate(read_model(model, Corpus.learned), model.settings())
    return [each for each in disputed(scores) if each.probability >= min_probability]
