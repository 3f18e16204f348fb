"""Iterators, which do their work only when they are asked. One that is left partly used is never touched again."""

from judge.templates import Feature

FEATURES = [
    Feature(
        "generators",
        """
        for v_ in (v + `a ~ self.pot ~ self.roll()` for v in $dice if v `> ~ !=` `b % 5 ~ self.pot % 5`):
            self.see(v_)
            a, b, self.pot = v_ % 9, self.roll(), self.roll(4)

        for v_ in (v * 10 + w for v in $some for w in `$steps ~ range(v % 3) ~ (a, self.roll())` if $test):
            self.see(v_)
            $block

        later_ = (v + $number for v in `$dice ~ range(a % 4)` if $test)
        $block
        self.see(`sum(later_) ~ max(later_, default=0) ~ len(list(later_)) ~ next(later_, 5)`)

        later_ = (v + a for v in $PILE)
        `$PILE = $dice ~ $PILE.reverse() ~ $PILE.clear() ~ a = self.roll()`
        self.see_all(later_)

        dice_ = $some
        later_ = (v * w for v in dice_ for w in dice_)
        `dice_ = $dice ~ dice_.append($small) ~ dice_[0] = $small`
        self.see(sum(later_))

        inner_ = (self.roll() + v for v in $dice)
        self.see_all(v * self.bump() for v in inner_ if v % 3 if $test)

        for v_ in evens_of(`$dice ~ self.roll() for _ in range(3)`):
            self.see(v_ + self.roll())

        unused_ = (self.bump() for _ in range(self.roll(3)))
        if $test:
            self.see(sum(unused_))

        x_, y_ = (self.roll() + v for v in (a, b))
        self.see(x_ - y_)
        """,
        number="sum(`v ~ self.roll() ~ v * a % 7` for v in $list if $test)",
    ),
    Feature(
        "map_filter_zip",
        """
        for v_ in $lazy:
            self.see(v_)
            `a ~ self.pot` = self.roll()

        for place_, v_ in enumerate($lazy`, start=1 ~ , b ~ `):
            self.see(place_ * v_)
            $block

        for x_, y_ in zip(`$lazy ~ $dice`, `$lazy ~ $steps`):
            self.see(x_ - 2 * y_ + self.roll())

        later_ = $lazy
        $effect
        self.see_all(`later_ ~ sorted(later_) ~ tuple(later_) ~ [*later_, 1]`)

        self.see_all(map(lambda v, w: v * w + self.bump(), $list, `$lazy ~ $list`))

        later_ = `reversed($PILE) ~ map(abs, $PILE) ~ filter(None, $PILE)`
        `$PILE = $dice ~ $PILE.sort() ~ $PILE.clear()`
        self.see_all(later_)

        for place_, (x_, y_) in enumerate(zip(self.row, `reversed(self.row) ~ self.row[1:]`)):
            self.row[place_ - 1] = (x_ + y_) % 10

        self.see_all([x * y for x, y in reversed(list(`zip($list, $list) ~ enumerate($list)`))])
        """,
        lazy="""
        map(lambda v: v + `a % 9 ~ self.roll() ~ self.bump()`, $dice)
        filter(lambda v: v > `a % 5 ~ self.roll() ~ self.pot % 5`, $dice)
        `reversed($dice) ~ filter(None, $dice) ~ map(self.bump, $dice) ~ (self.roll() for _ in $steps)`
        map(abs, filter(lambda v: v != self.roll(3), map(lambda v: v - self.roll(2), $dice)))
        """,
        number="sum($lazy)",
    ),
    Feature(
        "short_circuits",
        """
        self.see(`any ~ all`(`self.roll() > v ~ self.bump() % 3 ~ $test` for v in $list))
        self.see(self.roll())

        self.see(`any ~ all`([self.roll() > v for v in $list]) + self.roll())

        self.see(next((v + self.bump() for v in $list if $test), $number) + self.roll())

        self.see(($small `in ~ not in` `(self.roll() for _ in $steps) ~ map(self.bump, $dice)`) + self.roll())

        self.see(next(`filter(lambda v: v > self.roll(), $list) ~ map(self.bump, $list) ~ reversed($list)`, -1))

        if any(all(self.roll() >= w for w in range(v % 4)) and $test for v in $dice):
            $block

        self.see(($small < self.bump() < self.roll()) + (self.bump() % 2 `and ~ or` self.roll()))
        """,
        test="`any ~ all`(v > self.roll() for v in $list)",
        number="next((v for v in $list if v > self.roll()), 0)",
    ),
    Feature(
        "used_up",
        """
        once_ = $once
        self.see(`sum(once_) ~ len(list(once_)) ~ max(once_, default=0)`)
        self.see(`sum(once_) ~ len(list(once_)) ~ next(once_, 9) ~ any(once_) ~ all(once_) ~ 2 in once_`)

        once_ = $once
        if $test:
            self.see_all(once_)
        self.see(sum(once_))

        once_ = $once
        for _ in $steps:
            self.see(sum(once_) + 1)

        once_ = `zip($dice, $dice) ~ enumerate($dice)`
        for x_, y_ in once_:
            self.see(x_ * y_)
        for x_, y_ in once_:
            self.see(x_ + y_)

        once_ = $once
        self.see_all([v * w for v in (1, 2) for w in once_])

        once_ = $once
        same_ = once_
        self.see(sum(same_) - 2 * sum(once_) + bool(once_))
        """,
        once="`(v + self.roll() for v in $dice) ~ filter(lambda v: v > 1, $dice) ~ map(abs, $dice) ~ reversed($dice)`",
    ),
    Feature(
        "walrus",
        """
        if (v_ := $number) > $small or (a := self.roll()) > 3:
            self.see(v_)

        last_ = 0
        self.see(`any ~ all`((last_ := v) `== 1 ~ > 2` for v in $list))
        self.see(last_)

        total_ = 0
        self.see_all([total_ := total_ + v for v in $list if $test])
        self.see(total_)

        self.see_all([w_ + b for v in $list if (w_ := v + self.roll()) % 2])

        later_ = ((a := v) + 1 for v in $dice)
        self.see(a)
        self.see(sum(later_) + a)

        count_ = 0
        while (v_ := self.roll()) > 2 and (count_ := count_ + 1) < 4:
            $block
        self.see(v_ + count_)

        self.see(a + (a := self.roll()) * a)

        self.see((b := $small) if $test else (c := $small))

        if len(kept_ := [v for v in $list if v > 2]) > 1:
            self.see_all(kept_)
        """,
    ),
]
