"""Writes small random games. Each is valid Python that ends without a fault, and shows all it computes in its row."""

import ast
import itertools
import random
import re
import textwrap
from dataclasses import dataclass, replace

from judge import basics, declarations, strategies, units
from judge.features import FEATURES

ALTERNATIVES = re.compile(r"`([^`]*)`")
HOLE = re.compile(r"\$(\w+)")
LINE_HOLE = re.compile(r"( *)\$(\w+)")
OWN_NAME = re.compile(r'\b([a-z]+)_\b(?!")')
EXPRESSION_DEPTH = 2
DECLARATIONS = [*declarations.DECLARATIONS, *units.DECLARATIONS]
HOLES = basics.HOLES | strategies.HOLES | units.HOLES


@dataclass(frozen=True)
class Program:
    source: str
    features: list[str]
    players: int
    strategy: list[str]
    rules: dict
    mistakes: list[float]

    @property
    def settings(self):
        """Keywords for both the judge and `Plan.of`."""
        return {"players": self.players, "strategy": self.strategy, "rules": self.rules, "mistakes": self.mistakes}

    @property
    def file_text(self):
        """The source, and below it what is needed to play it again."""
        return f"{self.source}\n# Features: {', '.join(self.features)}\n# Settings: {self.settings}\n"


def write(seed, features=None):
    """A game with up to three of these features, or of all. Consecutive seeds lead with each feature in turn."""
    allowed = [FEATURES[name] for name in features or FEATURES]
    chance = random.Random(seed)
    chosen = dict.fromkeys([allowed[seed % len(allowed)], *chance.choices(allowed, k=chance.randint(1, 2))])
    return Writer(chance, list(chosen)).program()


@dataclass(frozen=True)
class Place:
    """Where a statement stands."""

    in_turn: bool = False
    in_loop: bool = False  # Also in a loop of a caller.
    can_break: bool = False


def indent(text, levels=1):
    return textwrap.indent(text, "    " * levels)


def words_in(text):
    return set(re.findall(r"\w+", text))


def is_inside_loop(earlier_lines, margin):
    for line in reversed(earlier_lines):
        its_margin = len(line) - len(line.lstrip())
        if its_margin < margin:
            if line.lstrip().startswith(("for ", "while ")):
                return True
            margin = its_margin
    return False


class Writer:
    def __init__(self, chance, features):
        self.chance, self.features = chance, features
        self.serials, self.methods = itertools.count(1), []
        self.waiting = self.plan_pieces()

    def plan_pieces(self):
        """The feature of each piece to write. Branches and loops come early, so that there is something to enclose."""
        with_pieces = [feature for feature in self.features if feature.pieces] or [FEATURES["integers"]]
        count, controls = self.chance.randint(4, 6), self.chance.randint(1, 2)
        plan = with_pieces + self.chance.choices(with_pieces, k=max(count - controls - len(with_pieces), 0))
        self.chance.shuffle(plan)
        for _ in range(controls):
            plan.insert(self.chance.randrange(len(plan)), basics.CONTROL)
        return plan

    def program(self):
        players = self.chance.randint(1, 4)
        game = self.game()
        choices = [choice for choice in strategies.ANSWERS if choice in words_in(game)]
        line_up, mistakes = ["random"] * players, [0.0] * players
        if choices:
            game += self.strategy_classes(choices)
            line_up = [self.seated_strategy() for _ in range(players)]
            mistakes = [self.chance.choice([0.0, 0.0, 0.0, 0.2, 0.5, 1.0]) for _ in range(players)]
        # An option's default is compiled in, and any other value is read at run time.
        others = {"size": 5, "length": 3, "rate": 0.6, "mode": "b"}
        rules = {name: value for name, value in others.items() if self.chance.random() < 0.4}
        if any(feature.is_lasting for feature in self.features):
            rules["length"] = 12 // players
        source = ast.unparse(ast.parse(self.with_declarations(game, choices))) + "\n"  # Drops needless brackets.
        return Program(source, [feature.name for feature in self.features], players, line_up, rules, mistakes)

    # Expressions.

    def decide(self, template):
        return ALTERNATIVES.sub(lambda found: self.chance.choice(found[1].split(" ~ ")), template)

    def expression(self, hole, depth):
        common = HOLES.get(hole, [])
        special = [template for feature in self.features for template in feature.holes.get(hole, [])]
        templates = special if special and (not common or (depth > 0 and self.chance.random() < 0.3)) else common
        if templates is common and (depth <= 0 or self.chance.random() < 0.4):
            templates = [template for template in templates if "$" not in template]
        text = self.decide(self.chance.choice(templates))
        return f"({HOLE.sub(lambda found: self.expression(found[1], depth - 1), text)})"

    # Statements.

    def expand(self, template, place):
        serial, filled_once, written = next(self.serials), {}, []

        def fill(found):
            hole = found[1]
            if hole == "call":
                return self.call(place)
            if hole.islower():
                return self.expression(hole, EXPRESSION_DEPTH)
            if hole not in filled_once:
                filled_once[hole] = self.expression(hole.lower().rstrip("2"), EXPRESSION_DEPTH)
            return filled_once[hole]

        lines = OWN_NAME.sub(rf"\g<1>{serial}", self.decide(template)).splitlines()
        for number, line in enumerate(lines):
            if found := LINE_HOLE.fullmatch(line):
                margin, hole = found.groups()
                looped = is_inside_loop(lines[:number], len(margin))
                inner = replace(place, in_loop=True, can_break=True) if looped else place
                written.append(textwrap.indent(self.block(inner) if hole == "block" else self.effect(), margin))
            else:
                written.append(HOLE.sub(fill, line))
        return "\n".join(written)

    def effect(self):
        return self.expand(self.chance.choice(basics.EFFECTS), Place())

    def piece(self, place):
        feature = next((feature for feature in self.waiting if place.in_turn or not feature.only_in_turns), None)
        if feature is None:
            return self.effect()
        self.waiting.remove(feature)
        return self.expand(self.chance.choice(feature.pieces + ([] if place.in_loop else feature.outside_loops)), place)

    def block(self, place):
        pieces = [self.piece(place) for _ in range(self.chance.randint(1, 2) if self.waiting else 1)]
        if self.chance.random() < (0.5 if place.can_break else 0.15):
            leave = "`break ~ continue ~ break ~ continue ~ return a + b`" if place.can_break else "return a - c"
            if self.chance.random() < 0.15:
                pieces.append(self.decide(leave))
            else:
                pieces.insert(self.chance.randint(0, len(pieces)), self.expand(f"if $test:\n    {leave}", place))
        return "\n".join(pieces)

    def add_method(self, name, body):
        starts = {"items": "[a % 7, 4]", "fixed": "[1, 2, 3]"}
        used = [local for local in starts if re.search(rf"(?<!\.)\b{local}\b", body)]
        before, after = [f"{local} = {starts[local]}" for local in used], [f"self.see_all({local})" for local in used]
        body = "\n".join([*before, body, *after, "return a + 3 * b + 5 * c"])
        self.methods.append(f"def {name}(self, me, a, b, c):\n{indent(body)}")

    def call(self, place):
        name = f"step{next(self.serials)}"
        self.add_method(name, self.block(replace(place, can_break=False)))
        return self.decide(f"self.{name}(me, `a ~ self.roll()`, `b ~ 3`, c)")

    # The whole game.

    def game(self):
        """The outline, with all but the declarations filled in."""
        text = basics.OUTLINE
        for part in ("settings", "setup", "end_round", "main_loop", "end_turn", "scoring"):
            templates = [template for feature in self.features for template in feature.parts.get(part, [])]
            text = put(text, part, [self.expand(self.chance.choice(templates), Place())] if templates else [])
        pieces = []
        while self.waiting or not pieces:
            pieces.append(self.piece(Place(in_turn=True)))
        self.add_method("play", "\n".join(pieces))
        return put(text, "methods", self.methods)

    def with_declarations(self, game, choices):
        needed, words = [], words_in(game)
        while more := [each for each in DECLARATIONS if each.word in words and each not in needed]:
            needed += more
            words |= words_in(" ".join(f"{each.text} {each.fold} {each.deal}" for each in more))
        module, player, own, memory, unit, unit_class = (
            [each for each in DECLARATIONS if each in needed and each.home == home]
            for home in ("module", "player", "game", "strategy", "unit", "unit_class")
        )
        for hole, job in (("folds", "fold"), ("deals", "deal")):
            statements = [getattr(each, job) for each in own]
            if of_player := "\n".join(filter(None, (getattr(each, job) for each in player))):
                statements.append(f"for player in self.players:\n{indent(of_player)}")
            game = put(game, hole, statements)
        asks = [f"{choice} = {'Subset' if choice == 'ask_subset' else 'Choice'}()" for choice in choices]
        game = put(game, "declarations_in_game", asks + [each.text for each in own])
        game = put(game, "declarations_in_player", [each.text for each in player])
        game = put(game, "declarations_in_strategy", [each.text for each in memory])
        source = "\n".join(["from simulator import *", *(each.text for each in module), game])
        source = put(source, "declarations_in_unit", [each.text for each in unit_class])
        source = put(source, "starts_of_unit", [each.text for each in unit])
        return self.decide(put(source, "folds_of_unit", [each.fold for each in (*unit, *unit_class)]))

    def strategy_classes(self, choices):
        def answer(choice, inherits=False):
            options = "" if choice == "ask_whether" else ", options"
            body = self.chance.choice(strategies.ANSWERS[choice])
            if inherits:
                body = f"if $hunch:\n    return super().{choice}(view{options})\n{body}"
            return f"def {choice}(self, view{options}):\n{indent(self.expand(body, Place()))}"

        inherits = self.chance.random() < 0.5
        first = [self.decide(strategies.PARAMETERS), "$declarations_in_strategy", *map(answer, choices)]
        second = [self.decide(strategies.PARAMETERS), answer(self.chance.choice(choices), inherits)]
        if not inherits:
            second.append("$declarations_in_strategy")
        classes = {"First(Strategy)": first, f"Second({'First' if inherits else 'RandomStrategy'})": second}
        return "".join(f"\nclass {head}:\n" + indent("\n".join(members)) for head, members in classes.items())

    def seated_strategy(self):
        name = self.chance.choice(["First", "First", "Second", "random"])
        return name if name == "random" else name + self.chance.choice(strategies.SETTINGS)


def put(outline, hole, statements):
    text = "\n".join(statements)
    return re.sub(rf"^( *)\${hole}$", lambda found: textwrap.indent(text, found[1]), outline, flags=re.MULTILINE)
