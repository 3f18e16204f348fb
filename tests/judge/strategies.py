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
    "ask_unit": _by("`option.hp ~ option.power() ~ isinstance(option, Troll) ~ len(option.bag)`"),
    # Each changes the strategy's memory, and answers with a number below 50 that shows it.
    "ask_memory": paragraphs("""
        self.calls += 1
        self.is_wary = `not self.is_wary ~ $hunch`
        return (self.calls * 3 + self.is_wary + len(`view.deck ~ view.players[0].hand`)) % 50

        self.history.append($seen)
        if len(self.history) > `2 ~ 4`:
            `self.history.pop(0) ~ del self.history[:2] ~ self.history = self.history[1:] ~ self.history.clear()`
        self.tally[$seen % 3] += 1
        return (sum(self.history) + self.history.count(1) + 3 * self.tally[0] + self.tally[2]) % 50

        was = MOODS.index(self.stance)
        self.stance = `view.pick(MOODS) ~ "angry" if $hunch else self.stance`
        return was

        if self.plan is None or $hunch:
            self.plan = Plan($seen, self.plan if $hunch else None)
        self.plan.advance($seen)
        return self.plan.digest() % 50

        self.plans.append(Plan($seen, self.plans[0] if self.plans else None))
        self.plans[$seen % len(self.plans)].advance($seen)
        if len(self.plans) > 3:
            self.plans.pop(`0 ~ 1 ~ -1`)
        return sum(plan.digest() for plan in self.plans) % 50

        if self.notes is None:
            self.notes = `{} ~ {0: [1]}`
        kept = self.notes.setdefault($seen % 3, [])
        kept.append($seen)
        del kept[:-2]
        return sum(key + sum(values) for key, values in self.notes.items()) % 50

        before = self.rival.hp if self.rival else 0
        if $hunch:
            self.rival = `view.boss ~ view.pick(view.camp) ~ view.me.pet`
        return before % 50

        trial = copy.copy(`view.boss ~ view.me.pet`)
        trial.hp += $seen
        return (trial.hp + trial.power()) % 50
    """),
    "ask_whether": ["return $hunch"],
    "ask_subset": paragraphs("""
        return [`item > $seen ~ $hunch ~ item == max(options) ~ options.count(item) > 1` for item in options]

        chosen = [False] * len(options)
        if options and $hunch:
            chosen[options.index(min(options))] = True
        return chosen
    """),
}
