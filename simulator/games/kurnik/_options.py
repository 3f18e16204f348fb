"""Kurnik's options."""

from simulator import Option, Rules

_MOST_TILES, _HIGHEST_PRICE = 1_000_000, 10_000


class KurnikRules(Rules):
    goal = Option(9, "hens needed to win", min=1, max=10_000)
    eggs = Option(54, "eggs in the box", max=_MOST_TILES)
    chickens = Option(48, "chickens in the box", max=_MOST_TILES)
    hens = Option(36, "hens in the box", max=_MOST_TILES)
    roosters = Option(4, "roosters in the box", max=_MOST_TILES)
    supply = Option(
        "finite",
        "whether tiles can run out",
        choices={"finite": "tiles that can run out", "unlimited": "tiles that never run out"},
        reading=True,
    )
    chicken_price = Option(3, "eggs paid for a chicken", min=1, max=_HIGHEST_PRICE)
    hen_price = Option(3, "chickens paid for a hen", min=1, max=_HIGHEST_PRICE)
    rooster_price = Option(3, "hens paid for a rooster", min=1, max=_HIGHEST_PRICE)
    egg_faces = Option(3, "faces of a die that pay an egg", max=6)
    chicken_faces = Option(2, "faces of a die that pay a chicken", max=6)
    fox = Option(
        "one_for_one",
        "what the fox takes",
        choices={
            "one_for_one": "a fox who takes a chicken or egg for each hen that is lacking",
            "by_value": "a fox who takes a lacking hen's full price",
            "all_hens": "a fox who takes every hen",
            "off": "no fox",
        },
        reading=["one_for_one", "by_value"],
    )
    rooster = Option(
        "kept",
        "what becomes of a rooster that kept the fox off",
        choices={"kept": "a rooster that stays after the fox", "spent": "a rooster that is used up by the fox"},
        reading=True,
    )
    empty_gift = Option(
        "nothing",
        "what is given away on a double if the tile is lacking",
        choices={
            "nothing": "no gift on a double if the tile is lacking",
            "lower": "a cheaper tile as the gift on a double",
        },
        reading=True,
    )
    flu = Option(True, "whether 5-5 brings bird flu", choices={True: "bird flu on 5-5", False: "no bird flu"})
    head_start = Option(0, "chickens of head start for each player before you", max=10_000)

    def check(self) -> None:
        if self.egg_faces + self.chicken_faces > 6:
            faces = self.egg_faces + self.chicken_faces
            raise ValueError(f"egg_faces and chicken_faces come to {faces}, and a die has 6 faces. Lower one of them.")
        if self.goal > self.hens and self.supply == "finite":
            raise ValueError(f"the goal is {self.goal} hens and the box holds {self.hens}. Lower goal, or raise hens.")
