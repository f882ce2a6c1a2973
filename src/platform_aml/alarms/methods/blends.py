"""Averages of unlike models. The cut rests on the hardest signalled alarms, and each finds others hard."""

from functools import partial

import numpy as np
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from platform_aml.alarms.examples import Examples
from platform_aml.alarms.methods.network import networks
from platform_aml.alarms.methods.scorer import Average
from platform_aml.alarms.methods.trees import Trees

# Each tree sees a fresh draw of at most this many signalled and closed alarms.
_MOST_SIGNALLED, _MOST_CLOSED = 1000, 2000
_CLOSED_FOR_EACH_SIGNALLED = 4
# What the steps of a boosting add up to.
_DISTANCE = 8
_new_tree = partial(DecisionTreeRegressor, max_features=0.35)


def trees_and_networks(examples: Examples, trees: int) -> Average:
    return Average(members=[*trees_alone(examples, trees).members, networks(examples, trees)])


def trees_alone(examples: Examples, trees: int) -> Average:
    """A balanced forest with shallow boosting. Their splits find a signal that starts at a limit."""
    pool = examples.thinned(signalled=3000, closed=int(np.clip(30 * examples.signalled.sum(), 3000, 12_000)))
    return Average(members=[_balanced_forest(pool, trees), _boosting(pool, trees)])


def _balanced_forest(pool: Examples, trees: int) -> Trees:
    random = np.random.RandomState(0)
    target = pool.signalled.astype(float)
    new_tree = partial(_new_tree, min_samples_leaf=3, random_state=random)
    draws = _draws(pool, trees, random)
    return Trees.of([new_tree().fit(pool.matrix[rows], target[rows], check_input=False) for rows in draws])


def _boosting(pool: Examples, rounds: int) -> Trees:
    """Newton's method on the balanced log loss.

    scikit-learn's own boosting draws both classes at one rate, so that the closed alarms take all the time.
    """
    random = np.random.RandomState(0)
    draws = _draws(pool, rounds, random)
    signalled = pool.signalled[draws[0]]
    balance = np.where(signalled, 1, signalled.sum() / (~signalled).sum())
    step = min(_DISTANCE / rounds, 0.5)
    log_odds = np.zeros(len(pool.signalled))
    fitted = []
    for rows in draws:
        probability = expit(log_odds[rows])
        curvature = np.maximum(probability * (1 - probability), 0.03)
        tree = _new_tree(max_depth=4, min_samples_leaf=10, random_state=random).fit(
            pool.matrix[rows], (signalled - probability) / curvature, balance * curvature, check_input=False
        )
        log_odds += step * tree.predict(pool.matrix, check_input=False)
        fitted.append(tree)
    return Trees.of(fitted, step)


def _draws(pool: Examples, trees: int, random: np.random.RandomState) -> np.ndarray:
    """The rows for each tree: the signalled alarms, then the closed ones."""
    signalled, closed = np.flatnonzero(pool.signalled), np.flatnonzero(~pool.signalled)
    count = min(len(signalled), _MOST_SIGNALLED)
    closed_count = min(_CLOSED_FOR_EACH_SIGNALLED * count, _MOST_CLOSED)
    return np.hstack([random.choice(signalled, (trees, count)), random.choice(closed, (trees, closed_count))])
