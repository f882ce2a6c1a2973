"""People and firms move, so another country weighs against a pair but doesn't contradict it."""

from platform_aml.screening.facts.fact import Fact, Level, stable_hash

FACT = Fact(
    "country",
    lambda code: [stable_hash(code.upper())],
    {
        "same": Level(0.7, 3, "the country is the same"),
        "different": Level(0.3, -1.6, "the countries differ"),
    },
)
