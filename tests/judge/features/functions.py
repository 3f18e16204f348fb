"""Inner functions, sort keys and patterns."""

from judge.templates import Feature

FEATURES = [
    Feature(
        "closures",
        """
        def peek_(v):
            return v + a - b
        $block
        self.see(peek_($small))

        def change_():
            nonlocal a, b, c
            $effect
            a = (a + self.roll()) % 20
            return a
        self.see(`a + change_() + a ~ change_() * change_() ~ sum(change_() for _ in $steps)`)

        total_ = 0
        def add_(v):
            nonlocal total_
            if $test:
                return False
            total_ += v
            return True
        for v_ in $dice:
            self.see(add_(v_))
        total_ += add_(2)
        self.see(total_)

        kept_ = []
        def keep_(v):
            if v > $small:
                kept_.append(v)
        for v_ in $dice:
            keep_(v_)
        self.see_all(kept_)

        def scaler_(by):
            return lambda v: v * by + c
        double_, other_ = scaler_(2), scaler_($small)
        $effect
        self.see(double_(a) - other_(3))

        def counter_():
            count = $small
            def step():
                nonlocal count
                count += 1
                return count
            return step
        one_, other_ = counter_(), counter_()
        self.see_all([one_(), one_() if $test else 0, other_(), one_()])

        def shadow_(a):
            b = a + self.roll()
            return b
        self.see(shadow_(c) + sum([a for a in $dice]) + a + b)
        """,
        number="`(lambda v: v + a)($small) ~ self.bump() ~ self.bump(by=$small)`",
    ),
    Feature(
        "defaults",
        """
        def worth_(v, by=`a ~ self.roll() ~ self.bump()`):
            return v * 3 + by + a
        $block
        self.see(worth_($small) + worth_(1`, 2 ~ , by=$small ~ `))

        def worth_(v, *, up=$test, by=$small):
            return v * by + up
        $effect
        self.see(worth_($small`, up=True ~ , by=2 ~ , by=self.roll(), up=self.roll() > 3 ~ `))

        early_, late_ = (lambda v=a: v), (lambda: a)
        a = self.roll()
        self.see(early_() * 7 + late_())

        def gap_(x, y=1, *rest, by=2):
            return (x - y) * by + sum(rest)
        self.see(gap_(`y=self.roll(), x=self.roll() ~ *(self.roll(), a, b) ~ $small, by=self.roll() ~ 1, 2, 3, c`))

        def first_(values, otherwise=None):
            for v in values:
                if v > $small:
                    return v
            return otherwise
        self.see(first_($list) or first_($list, otherwise=-1))
        """,
    ),
    Feature(
        "sort_keys",
        """
        self.see_all(sorted($list, key=$key`, reverse=True ~ , reverse=$test ~ `))

        self.see(`min ~ max`($some, key=$key))

        dice_ = $dice
        dice_.sort(key=$key`, reverse=True ~ `)
        self.see_all(dice_)

        `$pile ~ self.row`.sort(key=$key)

        dice_ = $some
        self.see(max(dice_, key=lambda v: `(dice_.count(v), -v) ~ [dice_.count(v), v]`))

        ranked_ = sorted(self.players, key=lambda v: `(-v.points, v.index) ~ v.hand ~ sorted(v.hand) ~ [len(v.hand)]`)
        ranked_[0].points += 1
        self.see(ranked_[-1].index)

        for x_, y_ in sorted(zip($some, $some)`, key=lambda v: v[::-1] ~ , reverse=True ~ `):
            self.see(x_ * 10 + y_)
        """,
        key="""
        lambda v: `v % 3 ~ (v % 2, -v) ~ [v % 3, v] ~ (v > 3, self.roll(2)) ~ [v % 2] * (v % 3)`
        lambda v: `(abs(v - a), v / 2) ~ [w for w in (1, 2, 3) if v % w] ~ ((v % 2, v % 3), v) ~ self.roll()`
        """,
    ),
    Feature(
        "match",
        """
        match `$dice ~ $list ~ tuple($dice)`:
            case []:
                $effect
            case [`x_ ~ (1 | 2 | 6) as x_`]:
                self.see(x_)
            case [x_, y_] if `x_ < y_ ~ $test`:
                self.see(x_ - y_)
            case `[x_, *rest_] ~ [*rest_, x_] ~ [_, x_, *rest_] ~ [x_, *rest_, 3]`:
                self.see_all([x_, *rest_])

        match $small % 3, $test:
            case (0, True) | (1, False):
                $block
            case (x_, `True ~ False ~ _`) if x_ > 0:
                self.see(x_)
            case _:
                $effect

        match `self.roll([None, True, False, 0, 1, 2]) ~ find($some, 2, False) ~ find($some, 2, None)`:
            case `None ~ True`:
                self.see(20)
            case `False ~ 1`:
                self.see(30)
            case 0:
                $block
            case other_:
                self.see(other_ is None)

        match `self.roll([(1,), (1, 2), (3, 1, 2), ()]) ~ ($small, $small) if $test else ($small,)`:
            case (1, *_):
                self.see(1)
            case (_, x_) | (_, _, x_):
                self.see(x_ + 2)
            case whole_:
                self.see(len(whole_))

        x_ = 0
        match $some:
            case [x_, *_] if $test:
                $effect
            case [_, _, *_]:
                self.see(3)
        self.see(x_)

        match $word, self.pick(list(Colour)):
            case "ore", _:
                self.see(1)
            case ("wood" | "wool") as word_, Colour.RED | Colour.BLUE:
                self.see(NAMES.index(word_) + 2)

        match ($small, $small) if $test else $small:
            case `(x_, _) ~ [_, x_]`:
                self.see(x_ + 10)
            case 1 | 2 | 3:
                $block

        first_, *rest_ = $some
        self.see_all([*rest_, first_])
        """,
    ),
]
