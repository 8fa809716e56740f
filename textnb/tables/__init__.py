"""Naive Bayes, TAN and Bayesian network classifiers for rows of attributes."""

from textnb.tables.model import TableModel
from textnb.tables.prediction import Factor, Prediction
from textnb.tables.settings import Settings
from textnb.tables.validation import Evaluation, evaluate

__all__ = ["Evaluation", "Factor", "Prediction", "Settings", "TableModel", "evaluate"]
