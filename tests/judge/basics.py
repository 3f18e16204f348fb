"""What every random game is made of, whatever its features."""

from judge.templates import Feature, lines, paragraphs

HOLES = {
    "number": """
        `a ~ b ~ c`
        `a ~ b ~ c`
        self.roll()
        self.roll()
        `self.rules.size ~ me.index ~ self.round ~ me.points ~ self.pot`
        `0 ~ 1 ~ 2 ~ 3 ~ -2 ~ 7 ~ 100 ~ 300`
        $number `+ ~ -` $number
        $number % 9 * $number
        `min ~ max`($number, $number)
        $number if $test else $number
    """,
    # From 0 to 9.
    "small": """
        self.roll(`3 ~ 6 ~ 6`)
        `a ~ b ~ c` % `4 ~ 7`
        $number % 10
    """,
    "test": """
        self.roll() > `2 ~ 3 ~ 4`
        self.chance(`0.5 ~ 0.7 ~ self.rules.rate`)
        `a ~ b ~ c` % 2 == `0 ~ 1`
        `me.index == 0 ~ self.rules.mode == "a" ~ self.round > 1`
        $number `< ~ >= ~ !=` $number
        $number % 3 == 1
        $test `and ~ or ~ and not` $test
    """,
    # A new list of one to four small numbers.
    "some": """
        [self.roll(), self.roll()]
        [self.roll(`3 ~ 6`) for _ in range(`3 ~ 4 ~ self.roll(4) ~ self.rules.size - 1`)]
        [$small, `1 ~ 2 ~ 5`, $small]
    """,
    # The same, but it may be empty.
    "dice": """
        [self.roll(`3 ~ 6`) for _ in range(`3 ~ self.roll(4) - 1`)]
        [v for v in (self.roll(), self.roll(), self.roll()) if v > 2]
        $some
    """,
    # A list to read at once.
    "list": """
        `items ~ fixed ~ self.row`
        [self.roll(), self.roll(3), self.roll(3)]
        $dice
        $pile
    """,
    # Each holds up to 6, and stays the same place for a whole turn.
    "pile": "`me.hand ~ me.hand ~ self.deck ~ self.deck ~ self.players[-1].hand`",
    "player": "`me ~ self.pick(self.players) ~ self.players[0] ~ self.players[(me.index + 1) % len(self.players)]`",
    # Short, and of a length that the compiler may or may not know.
    "steps": "range(`2 ~ self.rules.size ~ self.roll(3) ~ self.roll(4) - 1`)",
    "word": """
        self.roll(["wood", "ore", "wool"])
        `self.pick(NAMES) ~ NAMES[self.roll(3) - 1]`
        NAMES[$number % 3]
    """,
    "float": """
        self.roll() `/ 3 ~ / 10 ~ * 0.1 ~ / 2 ~ * self.rules.rate ~ - 2.5`
        $small / `4 ~ 7 ~ self.roll()`
        $float `+ ~ - ~ *` $float
    """,
}
HOLES = {hole: lines(text) for hole, text in HOLES.items()}

EFFECTS = lines("""
    `a ~ b ~ c` = $number % 50
    `a ~ b ~ c` = $number % 500 - 20
    `a ~ b ~ c` = self.roll()
    `me.points ~ self.pot` = $number % 10
    self.see($number)
""")

CONTROL = Feature(
    "control",
    """
    if $test:
        $block

    if $test:
        $block
    else:
        $block

    if $test:
        $effect
    elif $test:
        $block
    else:
        $block

    for `a ~ b ~ c ~ _` in `$steps ~ $steps ~ range($number % 4) ~ self.row ~ range(20, 0, -7)`:
        $block

    for `a ~ b ~ c` in $steps:
        $block
    else:
        $block

    count_ = 0
    while count_ < 3 and $test:
        count_ += 1
        $block
    self.see(count_)

    count_ = self.roll(3)
    while count_:
        count_ -= 1
        $block
    else:
        $effect

    count_ = 0
    while True:
        count_ += self.roll(3)
        if count_ > 4:
            break
        $block

    `a ~ b ~ c` = $call % 50

    if $test `and ~ or` $call % 2:
        $effect
    """,
)

(OUTLINE,) = paragraphs("""
    class Table(Rules):
        size = Option(4, min=1)
        length = Option(2)
        rate = Option(0.25)
        mode = Option("a", choices=["a", "b"])
    class Seat(Player):
        out = Event()
        $declarations_in_player
    class Trial(Game):
        rules = Table()
        players = Seats(Seat, min=1, max=4)
        trace = Count()
        $settings
        $declarations_in_game
        def see(self, value):
            self.trace = (self.trace * 7 + value) % 4093
        def see_state(self, me):
            $folds
            me.out += self.trace
        def setup(self):
            self.trace = 1
            $deals
            $setup
        def end_round(self):
            $end_round
            if self.round >= self.rules.length:
                self.end()
        def turn(self, me):
            $main_loop
            self.see(self.play(me, self.roll(), 2, self.trace % 11) + self.roll())
            $end_turn
            self.see_state(me)
        $scoring
        $methods
""")
