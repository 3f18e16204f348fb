"""The choices that random games put, and ways to answer them."""

from judge.templates import lines, paragraphs

HOLES = {
    # A number that a strategy can know.
    "seen": lines("""
        `self.level ~ view.me.index ~ view.round ~ view.pot ~ view.me.points ~ len(view.me.hand) ~ view.rules.size`
        `view.roll() ~ view.roll(self.level + 1) ~ view.trace % 7 ~ len(view.opponents)`
        $seen `+ ~ -` $seen
        $seen if $hunch else $seen
    """),
    "hunch": lines("""
        `self.eager ~ self.mood == "wild" ~ view.chance(self.risk) ~ view.roll() > self.level`
        $seen `< ~ >=` $seen
    """),
}

PARAMETERS = 'level = `1 ~ 2 ~ 4`\neager = `True ~ False`\nrisk = `0.5 ~ 0.3`\nmood = `"calm" ~ "wild"`'
SETTINGS = ["", "", "", ":level=3", ":mood=wild", ":eager=true:risk=0.8"]

_ANY_OPTION = paragraphs("""
    return `options[0] ~ options[-1] ~ view.pick(options) ~ options[$seen % len(options)]`

    for option in options:
        if $hunch:
            return option
    return options[-1]
""")


def _by(worth):
    """Answers for options whose `worth` is this expression."""
    best = f"return `max ~ min`(options, key=lambda option: {worth})"
    first = f"return next((option for option in options if ({worth}) > $seen), options[0])"
    return [best, best, first, *_ANY_OPTION]


ANSWERS = {
    "ask_number": _by("`option ~ option % 3 ~ abs(option - $seen)`"),
    "ask_word": [*_by('`COSTS.get(option, 2) ~ option == "ore"`'), "return `min ~ max`(options)"],
    "ask_pair": [*_by("option[0] `+ ~ -` option[1]"), "return `min ~ max`(options)"],
    "ask_player": _by("`option.points ~ option.index ~ option is view.me`"),
    "ask_colour": _by("`option.value ~ option.worth(2) ~ option is Colour.GREEN`"),
    "ask_card": _by("`option.cost ~ option.profit()`"),
    "ask_tile": _by("`option.gain ~ option[0] ~ option.profit()`"),
    "ask_move": _by("`option.gain - option.cost ~ option.is_free`"),
    "ask_whether": ["return $hunch"],
    "ask_subset": paragraphs("""
        return [`item > $seen ~ $hunch ~ item == max(options) ~ options.count(item) > 1` for item in options]

        chosen = [False] * len(options)
        if options and $hunch:
            chosen[options.index(min(options))] = True
        return chosen
    """),
}
