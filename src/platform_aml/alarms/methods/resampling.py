"""A random forest, after one of the usual ways to even out the two outcomes."""

from contextlib import suppress
from functools import partial
from typing import Any

from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from imblearn.under_sampling import NeighbourhoodCleaningRule, RandomUnderSampler, TomekLinks
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from platform_aml.alarms.examples import Examples
from platform_aml.alarms.methods.trees import Trees

_MOST_FOR_A_TREE = 2000


def _forest_after(sampler: Any, examples: Examples, trees: int) -> Trees:
    thinned = examples.thinned(signalled=1500, closed=5000)
    matrix, signalled = thinned.matrix, thinned.signalled.astype(int)
    # ADASYN refuses when the classes are balanced or far apart: then there is nothing to add.
    with suppress(ValueError, RuntimeError):
        matrix, signalled = clone(sampler).fit_resample(matrix, signalled)
    forest = RandomForestClassifier(
        trees, min_samples_leaf=3, max_samples=min(len(matrix), _MOST_FOR_A_TREE), random_state=0
    )
    return Trees.of(forest.fit(matrix, signalled).estimators_)


under_sampling = partial(_forest_after, RandomUnderSampler(random_state=0))
over_sampling = partial(_forest_after, RandomOverSampler(random_state=0))
smote = partial(_forest_after, SMOTE(random_state=0))
adasyn = partial(_forest_after, ADASYN(random_state=0))
tomek_links = partial(_forest_after, TomekLinks())
neighbour_cleaning = partial(_forest_after, NeighbourhoodCleaningRule())
