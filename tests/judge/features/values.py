"""Values whose type matters: identity, isinstance, enums and words."""

from judge.templates import Feature

FEATURES = [
    Feature(
        "identity",
        """
        v_ = $maybe
        self.see((v_ is `None ~ False`) + 2 * (v_ is not `True ~ False`) + 4 * (v_ == `0 ~ 1 ~ True`) + 8 * (not v_))

        v_ = `None ~ False ~ True`
        for w_ in $dice:
            if $test:
                v_ = w_ % 2
        self.see_all([v_ is None, v_ is False, v_ is True])

        v_ = $maybe
        $block
        if v_ is not None and v_ is not False:
            self.see(v_ + 5)

        self.see(sum(v is `True ~ False ~ None` for v in [$maybe, $maybe, $test]))

        one_, other_ = $player, `$player ~ $player if $test else None ~ self.richest`
        self.see((one_ is other_) + 2 * (other_ is not me) + 4 * (one_ == me))

        colour_ = self.pick([Colour.RED, Colour.BLUE, None])
        self.see((colour_ is Colour.RED) + 2 * (colour_ is not None))

        size_ = Size($small % 3) if $test else $small % 3
        self.see((size_ is Size.SMALL) + 2 * (size_ == Size.SMALL))

        x_, y_ = $test, `$test ~ $small % 2`
        z_ = `x_ & y_ ~ x_ | y_ ~ x_ + y_ ~ max(x_, y_) ~ min(y_, x_) ~ (x_ and y_) ~ abs(x_)`
        self.see(z_ is True)
        """,
        maybe="""
        find($some, self.roll(3), `False ~ None ~ True`)
        self.roll([0, 1, True, False, None])
        $small % 2 if $test else `$test ~ None ~ False`
        $test `and ~ or` $small % 2
        """,
        test="`$maybe is not False ~ $maybe is None ~ $player is me`",
    ),
    Feature(
        "isinstance",
        """
        v_ = $mixed
        self.see(isinstance(v_, $kind) + 2 * isinstance(v_, $kind))

        v_ = $small if $test else `($small, $small) ~ $dice`
        $block
        self.see(v_ if isinstance(v_, int) else sum(v_) + 20)

        v_ = $small
        for _ in $steps:
            self.see(isinstance(v_, $kind))
            v_ = `v_ / 2 ~ v_ > 2 ~ Size.SMALL if $test else v_ + 1`

        self.see_all([isinstance(v, $kind) for v in (`$mixed, $mixed ~ $small, $test, $float`)])

        v_ = self.roll([1, 2, 0.5, 2.0, True, Size.LARGE])
        self.see(isinstance(`v_ + 1 ~ v_ * v_ ~ max(v_, 1) ~ min(2, v_) ~ abs(v_) ~ round(v_) ~ v_ or 1`, $kind))

        self.see(isinstance(sum(`v / 2 ~ v > 2` for v in $dice), $kind))
        """,
        mixed="""
        $small if $test else `$test ~ $float ~ Size.SMALL ~ (1, $small) ~ $dice ~ None ~ $word`
        self.roll([1, 2, `0.5 ~ True ~ Size.LARGE ~ (1, 2) ~ "worm"`, `1.0 ~ False ~ 3`])
        """,
        kind="`int ~ int ~ bool ~ float ~ Size ~ tuple ~ list ~ str ~ (int, float) ~ (list, tuple) ~ bool | float`",
        test="isinstance($mixed, $kind)",
    ),
    Feature(
        "lists_and_tuples",
        """
        pair_ = [self.roll(2), self.roll(2)]
        self.see(`pair_ ~ tuple(pair_) ~ sorted(pair_) ~ pair_[:]` `== ~ !=` `(1, 2) ~ [1, 2]`)

        pair_ = [1, self.roll(2)] if $test else (1, self.roll(2))
        self.see((pair_ == (1, 2)) + 2 * (pair_ == [1, 2]) + 4 * (pair_[:1] == (1,)) + 8 * (list(pair_) == [1, 1]))

        self.see(`[self.roll(2), 2] ~ (self.roll(2), 2)` in `[(1, 2), [2, 2]] ~ ((1, 2), (2, 2)) ~ [[1, 2]]`)

        self.see_all([$PILE == tuple($PILE), $PILE == list($PILE), tuple($PILE) < (3, 3), $PILE[:1] == [4]])

        one_ = ($small, $small)
        other_ = one_
        one_ += `($small,) ~ one_ ~ tuple($dice)`
        self.see_all(one_ + other_)

        path_ = ()
        for v_ in $dice:
            if $test:
                path_ += (v_,)
        self.see_all(path_)

        self.see(divmod($small, 3) == `(1, 0) ~ [1, 0]` or Tile(self.roll(2)) == `(1, 2) ~ [1, 2]`)
        """,
        test="`$dice ~ tuple($dice)`[:1] `== ~ !=` `[2] ~ (2,) ~ [] ~ ()`",
    ),
    Feature(
        "enums",
        """
        colour_ = $colour
        self.see(`colour_.value ~ colour_.worth($small) ~ colour_.is_warm ~ colour_.name == "RED" ~ len(colour_.name)`)

        self.see_all([$colour == `$colour ~ 1`, $colour in (Colour.RED, Colour.BLUE), bool($colour)])

        size_ = Size($small % 3)
        self.see_all([size_ + 1, size_.larger(), size_ == 1, size_ > Size.NONE, bool(size_), fixed[size_]])

        me.points = Size($small % 3).larger()
        self.see(Size(me.points).name == "LARGE")

        side_ = self.roll(list(Side))
        self.see_all([side_.pips(), side_ == "hit", side_.value == "1", side_.name < "P", side_ is Side.ONE])

        sides_ = [self.pick(list(Side)) for _ in $steps]
        self.see(sides_.count(Side.HIT) + sum(int(v) for v in sides_ if v != Side.HIT))

        for colour_ in Colour:
            if colour_ is $colour:
                self.see(colour_.worth())
                $block

        self.see({Colour.RED: 3, Colour.GREEN: $small}.get($colour, 9))
        """,
        colour="""
        `self.pick(list(Colour)) ~ Colour(self.roll(2)) ~ Colour[self.roll(["RED", "BLUE"])]`
        Colour.RED if $test else self.roll([Colour.GREEN, Colour.BLUE])
        """,
        number="`$colour.value ~ Size($small % 3) * 2`",
        test="$colour is `not  ~ `Colour.RED",
    ),
    Feature(
        "words",
        """
        me["buy_" + `$word ~ NAMES[$small % 3]`] += `1 ~ $small`

        face_ = self.roll(["1", "2", "3", "hit"])
        self.see(`0 if face_ == "hit" else int(face_) ~ int(face_) if face_ in ("1", "3") else 7`)

        word_ = self.roll(["points", "debt"])
        `me ~ $player`[word_] += $small
        self.see(`me[word_] ~ getattr(me, word_)`)

        word_ = self.roll(["points", "pass", "debt"])
        if word_ `in ("points", "debt") ~ != "pass"`:
            me[word_] = $small

        self.see_all([NAMES.index(v) for v in sorted([$word, $word, $word]`, reverse=True ~ , key=len ~ `)])

        self.see(NAMES.index(`min ~ max`($word, $word)))

        face_ = self.roll([1, 2, "worm", 5])
        $block
        self.see(5 if face_ == "worm" else face_)

        word_ = $word
        for _ in $steps:
            if (next_ := $word) > word_:
                word_ = next_
        self.see(COSTS.get(word_, 0) + (word_ + "s" == "ores"))
        """,
        test="$word `< ~ >= ~ == ~ !=` `$word ~ NAMES[0]`",
        number='int(self.roll(["1", "2", "10"]))',
    ),
]
