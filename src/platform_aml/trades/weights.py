"""Logistic regression that starts from given weights, and leaves them as far as the data warrants."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from platform_aml.trades.aspects.aspect import Features
from platform_aml.trades.ledger import Array

Weights = dict[str, float]

_PULL = 6.0
_MOST_STEPS = 30
_CLOSE_ENOUGH = 0.01


def weigh(features: Features, weights: Mapping[str, float]) -> Array:
    """Term by term, as a matrix product's last digits would depend on the size of the batch."""
    terms = (weight * features[name].astype(float) for name, weight in weights.items() if name != "base")
    return sum(terms, np.array(weights["base"]))


def fit_weights(ordinary: Features, planted: Features, untrained: Mapping[str, float]) -> Weights:
    """Weights that give the log of how much likelier a trade is among the planted than the ordinary.

    scikit-learn's regression can only pull weights towards zero, so this is Newton's method.
    """
    names = [*ordinary, "base"]
    counts = [len(features[names[0]]) for features in (ordinary, planted)]
    examples = np.ones((len(names), sum(counts)))
    for name, row in zip(ordinary, examples, strict=False):
        np.concatenate([ordinary[name], planted[name]], out=row)
    sign, imbalance = np.repeat([-1.0, 1.0], counts), np.log(counts[1] / counts[0])
    weights = start = np.array([untrained.get(name, 0.0) for name in names])
    scaled = np.empty_like(examples)

    def tried(weights: Array) -> tuple[float, Array]:
        """The loss, and the log odds that each example is taken for what it is not."""
        errors = -sign * (weights @ examples + imbalance)
        surprises = np.maximum(errors, 0) + np.log1p(np.exp(-np.abs(errors)))
        return surprises.sum() + _PULL / 2 * ((weights - start) ** 2).sum(), errors

    lowest, errors = tried(weights)
    for _ in range(_MOST_STEPS):
        miss = expit(errors)
        slope = _PULL * (weights - start) - examples @ (sign * miss)
        np.multiply(examples, np.sqrt(miss * (1 - miss)), out=scaled)
        step = np.linalg.solve(scaled @ scaled.T + _PULL * np.eye(len(names)), slope)
        if step @ slope < _CLOSE_ENOUGH:
            break
        while (reached := tried(weights - step))[0] > lowest:
            step /= 2
        weights, (lowest, errors) = weights - step, reached
    return dict(zip(names, weights.tolist(), strict=True))
