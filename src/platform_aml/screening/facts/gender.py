from platform_aml.screening.facts.fact import Fact, Level, stable_hash

FACT = Fact(
    "gender",
    lambda gender: [stable_hash(gender)],
    {
        "same": Level(0.98, 0.9),
        "different": Level(0.02, -4.5, "the genders differ", contradicts=True),
    },
)
