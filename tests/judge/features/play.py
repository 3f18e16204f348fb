"""Choices, the order of turns, and how games begin and end."""

from judge.templates import Feature

FEATURES = [
    Feature(
        "choices",
        """
        `a ~ b ~ c` = self.ask_number(`$some ~ range(1, self.roll() + 1) ~ (2, $small, 7) ~ self.row`)

        if $PILE:
            $PILE.remove(self.ask_number($PILE`, player=me ~ , player=$player ~ `))

        word_ = self.ask_word(`NAMES ~ NAMES[: self.roll(3)] ~ [$word, $word]`)
        self.see(NAMES.index(word_))

        x_, y_ = self.ask_pair(`[(v, $small) for v in $some] ~ [(1, 2), ($small, $small)] ~ list(enumerate($some))`)
        self.see(x_ * 10 + y_)

        target_ = self.ask_player(`self.players ~ self.opponents or [me] ~ [me, $player]`)
        target_.points += 1
        self.see(target_.index)

        self.see(self.ask_colour(`list(Colour) ~ [v for v in Colour if v.value <= self.roll()]`, player=$player).value)

        count_ = 0
        while count_ < 3 and self.ask_whether(`player=$player ~ `):
            count_ += 1
            $block
        """,
        number="self.ask_number([$small, $small])",
        test="self.ask_whether()",
    ),
    Feature(
        "subsets",
        """
        dice_ = $dice
        marks_ = self.ask_subset(dice_`, player=$player ~ `)
        self.see_all([v if keep else self.roll() for v, keep in zip(dice_, marks_)])

        $PILE = [v for v, keep in zip($PILE, self.ask_subset($PILE)) if keep]

        dice_ = $some
        for _ in $steps:
            dice_ = [v if keep else self.roll() for v, keep in zip(dice_, self.ask_subset(dice_))]
        self.see_all(dice_)

        for place_, keep_ in enumerate(self.ask_subset(self.row)):
            if keep_ is `True ~ not False`:
                self.row[place_] = $small
        """,
        number="sum(self.ask_subset($list))",
    ),
    Feature(
        "cards",
        """
        card_ = self.ask_card(`CARDS ~ CARDS[self.roll(3) :] ~ [v for v in CARDS if v.cost <= $small]`)
        self.see(`card_.profit() ~ CARDS.index(card_) ~ card_.title == "mine" ~ card_ == CARDS[1]`)

        cost_, gain_ = self.ask_tile(`TILES ~ [self.pick(TILES), self.pick(TILES)] ~ [v for v in TILES if v[0] < 2]`)
        self.see(cost_ * 10 + gain_)

        tile_ = self.ask_tile([Tile(v, gain=$small) for v in $some]`, player=$player ~ `)
        self.see(tile_.profit() + (tile_ `in TILES ~ == (1, 2) ~ < Tile(3)`))

        moves_ = [Move(0)]
        for v_ in $dice:
            if $test:
                moves_.append(Move(v_, $small))
        move_ = self.ask_move(moves_)
        self.see(move_.cost * 10 + move_.gain + move_.is_free)

        move_ = Move(self.roll(2), 1) if $test else Move(cost=$small)
        $block
        self.see(move_.gain + 2 * (move_ == Move(1, 1)) + 4 * move_.cost)

        best_ = None
        for card_ in CARDS:
            if card_.cost < $small and (best_ is None or card_.gain > best_.gain):
                best_ = card_
        self.see(-1 if best_ is None else best_.profit())
        """,
        number="`self.pick(CARDS).gain ~ TILES[$number % 3].cost ~ Tile($small).profit()`",
    ),
    Feature(
        "turn_order",
        """
        if self.extras < 3 and $test:
            self.extras += 1
            self.extra_turn()

        $player.sits_out = $test

        for other_ in self.opponents:
            other_.sits_out = not other_.sits_out and $test
            self.see(other_.index)

        self.see(self.me.index + 4 * self.round + sum(v.sits_out for v in self.players))
        """,
        only_in_turns=True,
    ),
    Feature(
        "endings",
        """
        if self.roll() == 1 and $test:
            `self.win(me) ~ self.win($player) ~ self.lose() ~ self.end()`

        if self.roll(8) == 1:
            for player_ in self.players:
                if $test:
                    self.win(player_)

        if self.roll(8) == 1:
            `self.win(me) ~ self.lose() ~ self.end()`
            if $test:
                `self.win($player) ~ self.lose() ~ self.end()`
                return a
        """,
        parts={"settings": "cooperative = `True ~ False ~ False`"},
        only_in_turns=True,
    ),
    Feature(
        "scores",
        "$player.points += $small",
        parts={
            "end_turn": "me.score = `self.trace % 3 ~ me.score - self.roll() ~ me.points`",
            "scoring": """
                lowest_score_wins = `True ~ False`

                lowest_score_wins = `True ~ False`
                def score(self, player):
                    return `player.points % 3 ~ sum(player.hand) - player.score ~ player.score + self.roll(2)`
            """,
        },
    ),
    Feature(
        "setup",
        parts={
            "setup": """
                me, a, b, c = self.me, 1, 2, self.roll()
                self.see($call)
                self.see_state(me)
            """
        },
    ),
    Feature(
        "end_round",
        parts={
            "end_round": """
                me, a, b, c = `self.me ~ self.players[0]`, self.round, 2, self.roll()
                self.see($call)
                self.see_state(me)

                for player in self.players:
                    player.sits_out = self.roll() > 4
                    player.out += self.roll()
                if self.roll() == 1:
                    `self.win(self.richest) ~ self.lose() ~ self.end()`
            """
        },
    ),
]
