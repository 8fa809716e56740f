"""Turns scores into probabilities: softmax(slope · score + offset of the class)."""

import numpy as np

from textnb.bayes.ledger import Floats, Integers, log_softmax

# Gaussian priors. They decide when messages are few or the classes do not overlap.
_SLOPE_MEAN, _SLOPE_SPREAD, _OFFSET_SPREAD = 2.0, 0.7, 1.0
_MIN_SLOPE = 0.05
_STEPS = 40
_BALANCE = 2 / 3
_MAX_NOISE = 0.1
_MIN_NOISE = 1e-9


def calibrate(scores: Floats, labels: Integers) -> tuple[float, Floats]:
    """Fit to out-of-sample scores, of which an unknown share has the wrong label.

    Each round estimates which labels are right, then takes a Newton step on those. Without
    that, a few misfiled messages would keep every probability away from 0 and 1.
    """
    count, classes = scores.shape
    scores = scores - scores.mean(axis=1, keepdims=True)
    truth = np.eye(classes)[labels]
    sizes = truth.sum(axis=0)
    # The share of spam in an export is a poor guide to its share in new mail, so two classes
    # are weighted most of the way to equal shares.
    balance = (count / classes / sizes[labels]) ** _BALANCE if classes == 2 else np.ones(count)
    prior = np.array([_SLOPE_MEAN] + [0.0] * classes)
    precision = np.array([_SLOPE_SPREAD] + [_OFFSET_SPREAD] * classes) ** -2.0
    fitted, noise = prior, np.full(classes, 0.01)
    for _ in range(_STEPS):
        probabilities = np.exp(log_softmax(fitted[0] * scores + fitted[1:]))
        right = probabilities[np.arange(count), labels]
        believed = right / (right + noise[labels] * (1 - right))
        noise = np.clip(truth.T @ (1 - believed) / np.maximum(sizes, 1), _MIN_NOISE, _MAX_NOISE)
        weights = (balance * believed)[:, None]
        residuals, expected = weights * (truth - probabilities), weights * probabilities
        deviations = scores - (probabilities * scores).sum(axis=1, keepdims=True)
        gradient = np.append((residuals * scores).sum(), residuals.sum(axis=0))
        curvature = np.diag(
            precision + np.append((expected * deviations**2).sum(), expected.sum(0))
        )
        curvature[0, 1:] = curvature[1:, 0] = (expected * deviations).sum(axis=0)
        curvature[1:, 1:] -= expected.T @ probabilities
        step = np.linalg.solve(curvature, gradient - precision * (fitted - prior))
        fitted = fitted + step / max(1, np.abs(step).max())
        fitted[0] = max(fitted[0], _MIN_SLOPE)
        if np.abs(step).max() < 1e-3:
            break
    # Rounding removes what the order of summing left in the last digits.
    return round(float(fitted[0]), 4), fitted[1:].round(4)
