"""Whole numbers and floats."""

from judge.templates import Feature

FEATURES = [
    Feature(
        "integers",
        """
        `a ~ b ~ c` = $number % 500 - 20

        me.points = $number % 100
        me.debt = $number % 90 - 45

        self.cells[$number % 6] = $number % 200

        self.grid[$number % 3][$number % 2] += 1

        self.row[$number % 4] = $number % 7

        $player.points += 1

        fixed[$number % 3] = $number % 40

        if len(items) < 9:
            items.append($number % 60)

        if items:
            `a ~ b ~ c` = items.pop()

        if len(self.deck) < 6:
            self.deck.append($number % 70 - 5)

        if self.deck:
            `a ~ b ~ c` = self.deck.pop(0)

        a, b = divmod($number % 200 - 90, `3 ~ -4 ~ self.roll()`)

        self.say(f"{a} and {b}")
        me.marks[$number % 3] = $test
        """,
        number="""
        `me.debt ~ len(items) ~ len(self.deck) ~ sum(me.marks)`
        $number // (abs($number) + 1)
        $number `% -5 ~ // -3`
        $number `& ~ ^ ~ |` $number
        $number >> $number % 9
        1 << $number % 5
        `self.cells[$number % 6] ~ self.row[$number % 4 - 4] ~ self.grid[$number % 3][$number % 2]`
        `TABLE[$number % 30] ~ fixed[$number % 3] ~ $player.points`
        `sum(v for v in items if v > $number) ~ max(items, default=$number)`
        `int($number * self.rules.rate) ~ round($number / 4)`
        $number `and ~ or` $number
        """,
        test="""
        $number `in ~ not in` items
        $small < $small <= $small
        """,
    ),
    Feature(
        "floats",
        """
        self.see(`int ~ round ~ math.floor ~ math.ceil`($float * `1 ~ 10 ~ 30`))

        total_ = `0 ~ 0.0 ~ 0.1`
        for _ in $steps:
            total_ += $float
        self.see(int(total_ * 10))

        shares_ = [v / `10 ~ 3` for v in $some]
        self.see(`int ~ math.ceil`(`sum ~ min ~ max`(shares_) * 30))

        x_, y_ = self.roll(), self.roll()
        self.see(x_ * 0.1 + y_ * 0.1 `== ~ < ~ >=` (x_ + y_) / 10)
        self.see(x_ / y_ * y_ `- x_ == 0 ~ * 0.1 > x_ / 10`)

        best_, worth_ = None, -math.inf
        for v_ in $dice:
            if (next_ := v_ / 3 - $float) > worth_:
                best_, worth_ = v_, next_
        self.see(-1 if best_ is None else best_ + round(worth_))

        x_ = $small if $test else $float
        $block
        self.see(round(x_ * 2.5) + (x_ == int(x_)))

        self.see_all([round(v_ `/ 2 ~ / -2 ~ - 3.5`) for v_ in $some])

        self.see(self.chance(min(abs($float), 1)))
        """,
        number="`int ~ round ~ math.floor ~ math.ceil`($float)",
        test="$float `< ~ <= ~ == ~ >` `$float ~ $small`",
        float="""
        `abs($float) ~ -$float ~ math.sqrt(abs($float)) ~ math.sqrt($small) ~ float($small)`
        `min ~ max`($float, `$float ~ $small`)
        $float / (abs($float) + 0.5)
        $float if $test else $float
        """,
    ),
    Feature(
        "powers",
        """
        self.see(int(`8 ~ 2 ~ 4.0 ~ 27 ~ 10` ** (self.roll() / 3)))

        self.see(int(`$small ** 0.5 ~ (self.roll() / 10) ** self.roll(3) ~ 0.5 ** $small ~ self.roll() ** -1` * 1000))

        self.see(`int ~ math.ceil`(math.exp(`math.log(self.roll(9)) ~ $small / 3`) * `1 ~ 100`))

        x_ = self.roll(9)
        self.see(`int ~ math.ceil`(`math.log(x_ ** 3) / math.log(x_ + 1) ~ math.log2(x_) ~ math.pow(x_, 1.5)` * 8))

        self.see($small ** `2 ~ self.roll(3)` + (-2) ** self.roll(4))
        """,
    ),
]
