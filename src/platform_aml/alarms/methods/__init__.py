"""The ways to learn from rare signals. A new one needs its file, and its line in `METHODS`."""

from collections.abc import Callable

from platform_aml.alarms.examples import Examples
from platform_aml.alarms.methods import blends, network, resampling
from platform_aml.alarms.methods.scorer import Scorer

# Each learns from the examples, with an effort that is counted in trees. The first is the favourite.
METHODS: dict[str, Callable[[Examples, int], Scorer]] = {
    "blend": blends.trees_and_networks,
    "tree-blend": blends.trees_alone,
    "networks": network.networks,
    "under-sampling": resampling.under_sampling,
    "over-sampling": resampling.over_sampling,
    "smote": resampling.smote,
    "adasyn": resampling.adasyn,
    "tomek-links": resampling.tomek_links,
    "neighbour-cleaning": resampling.neighbour_cleaning,
}
