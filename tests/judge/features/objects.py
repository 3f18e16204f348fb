"""Objects that change in play, the lists inside them, state that is no number, and a strategy's memory."""

from judge.templates import Feature

# Each turn some objects leave play and others come, so that their places are used again. The last makes long chains.
NEW_UNITS = """
    if self.roll() > 3:
        `self.boss ~ me.pet ~ self.camp[self.roll(2) - 1]` = `Unit ~ Troll`(self.roll())

    self.put(`self.army ~ me.party ~ self.boss.pack`, `Unit ~ Troll`(self.roll()))

    link_ = Unit(self.roll())
    link_.friend, self.boss = self.boss if self.roll() > 1 else None, link_
    for _ in range(self.roll()):
        link_ = link_.friend or link_
    self.see(link_.hp)
"""

FEATURES = [
    Feature(
        "objects",
        """
        `self.boss ~ $player.pet ~ self.camp[$number % 2]` = `$new ~ $unit`

        self.put($band, `$new ~ $new ~ $unit`)

        unit_ = `$unit ~ $new`
        $block
        unit_.hp = (unit_.hp + $small) % 20
        `self.see_unit(unit_) ~ self.boss = unit_ ~ self.put($band, unit_)`

        one_, other_ = $unit, $unit
        one_.hp = $small
        self.see(other_.hp + 20 * (one_ `is ~ == ~ is not ~ !=` other_) + 40 * (one_ in $units))

        $unit.friend = `$unit ~ $new ~ None ~ $unit.friend`

        one_, other_ = $new, `$new ~ $unit`
        one_.friend, other_.friend = other_, one_
        `self.boss ~ me.pet` = one_

        unit_, count_ = $unit, 0
        while unit_ `is not None ~ ` and count_ < 4:
            self.see(unit_.hp)
            unit_.hp = (unit_.hp + 1) % 20
            unit_, count_ = unit_.friend, count_ + 1

        for unit_ in `list($band) ~ $band ~ sorted($units, key=lambda v: v.hp) ~ reversed($units)`:
            unit_.hp = (unit_.hp + 3) % 20
            $block

        band_ = $band
        for unit_ in `list(band_) ~ band_[:]`:
            if unit_.hp % 3 == `0 ~ 1`:
                band_.remove(unit_)

        `self.army ~ me.party ~ $unit.pack` = [v for v in $units if v.hp != $small][:3]

        `self.shuffle($band) ~ $band.reverse() ~ $band.sort(key=lambda v: -v.hp) ~ self.camp.reverse()`

        self.boss, me.pet = me.pet, self.boss

        best_ = None
        for _ in $steps:
            unit_ = `$new ~ $unit`
            if best_ is None or unit_.hp > best_.hp:
                best_ = unit_
            $block
        self.boss = best_ or self.boss

        match $unit:
            case Troll(`rage=1 ~ hp=2 | 3 ~ `) as troll_:
                troll_.rage = $small
            case Unit(hp=hp_) if hp_ > 3:
                $block
            case `Elf() ~ _`:
                $effect

        unit_ = $unit
        if `isinstance(unit_, Troll) ~ type(unit_) is Troll ~ hasattr(unit_, "rage")`:
            unit_.rage = (unit_.rage + 1) % 4

        unit_ = $unit
        unit_.speed = `$float ~ unit_.speed / 2 + 1 ~ $small`
        unit_.awake = `$test ~ not unit_.awake`

        unit_ = $unit
        unit_.aim = `$small if unit_.aim is None else None ~ $unit.aim or $small`
        unit_.`feeling = self.pick(MOODS) ~ tint = self.pick(list(Colour)) ~ spot = (unit_.spot[1], $small)`

        $unit.`scar ~ armour ~ vigour` = $small
        $unit.`vigour ~ armour` += 3

        unit_ = $unit
        if unit_.keeper:
            unit_.keeper.points += 1
        if unit_.world is not None:
            self.see(unit_.world.roll())
        unit_.keeper, unit_.world = $player, self

        unit_, step_ = $unit, $small
        $unit.action = `unit_.power ~ lambda unit=unit_, step=step_: unit.hp + step ~ self.roll`

        self.see($unit.hit($unit).hp)

        self.ask_unit($units`, player=$player ~ `).hp = $small

        twin_ = copy.copy($unit)
        twin_.hp = $small
        self.put($band, twin_)

        self.put(self.spells, `Bolt ~ Ward ~ self.pick([Bolt, Ward])`($small))
        for spell_ in self.spells:
            self.see(`spell_(self) ~ spell_.cast(self)`)

        ranks_ = `{} ~ {self.boss: 2}`
        for unit_ in $units:
            ranks_[unit_] = ranks_.get(unit_, 0) + unit_.hp
        self.see(ranks_.get($unit, -1) + len(`ranks_ ~ set($units)`))
        """,
        parts={"end_turn": NEW_UNITS},
        is_lasting=True,
        number="$unit.`hp ~ hp ~ power() ~ vigour % 9`",
        test="""
            $unit is $unit
            isinstance($unit, `Troll ~ Sneaky ~ (Elf, Troll)`)
            `hasattr($unit, "scar") ~ $unit.friend is None ~ $unit in $band`
        """,
    ),
    Feature(
        "inner_lists",
        """
        self.put($bag, $small)

        $unit.`bag ~ bag ~ racks[b % 2]` = `$dice ~ $bag ~ $bag ~ list($bag) ~ $bag[1:] ~ sorted($list)[:3]`

        bag_ = `$bag ~ $bag ~ $dice ~ $bag if $test else []`
        $block
        self.put(bag_, $small)
        `self.see_all(bag_) ~ $unit.bag = bag_ ~ self.put(self.heaps, bag_) ~ self.shelf[$word] = bag_`

        one_, other_ = $bag, $bag
        one_.`reverse() ~ sort() ~ clear() ~ insert(0, 7)`
        self.see(len(other_) + 8 * (one_ `is ~ == ~ <` other_))
        del one_[`3: ~ :-3 ~ ::2`]

        unit_ = $unit
        unit_.bag += $dice
        unit_.bag[`:-3 ~ 2:`] = `[] ~ [$small]`

        bag_ = $bag
        for place_, value_ in enumerate(bag_):
            bag_[place_] = (value_ + $small) % 10
            $effect

        for value_ in `list($bag) ~ $bag[::-1]`:
            self.see(value_)
            $block

        unit_ = $unit
        `unit_.racks.reverse() ~ unit_.racks = [$bag, $dice] ~ unit_.racks = [$dice] * 2 ~ unit_.racks.sort()`

        `me.hand ~ self.deck` = `list($bag)[:5] ~ $bag[:4]`
        $unit.bag = `list($pile) ~ $pile[:3]`

        stock_, word_ = $unit.stock, $word
        stock_[word_] = (stock_.get(word_, 0) + $small) % 10
        if $test:
            `stock_.pop($word, None) ~ stock_.clear() ~ $unit.stock = stock_ ~ $unit.stock = dict(stock_)`

        unit_ = $unit
        unit_.tags`.add($small) ~ .discard($small) ~  ^= {$small, 2} ~  = $unit.tags ~  = set($dice)`
        self.see($small in unit_.tags)

        line_ = `$unit.recent ~ self.waiting ~ deque($dice) ~ deque($dice, 3)`
        line_.`append($small) ~ appendleft($small) ~ extend($dice) ~ extendleft($dice)`
        $block
        line_.`rotate() ~ rotate(-$small) ~ reverse()`
        while len(line_) > `1 ~ 3`:
            self.see(line_.`pop ~ popleft`())
        self.see_all(line_)

        groups_ = defaultdict(list)
        for value_ in $list:
            groups_[value_ % 3].append(value_)
            $effect
        for key_, values_ in groups_.items():
            self.see(key_ + 3 * sum(values_))
        `self.see(len(groups_[1])) ~ $unit.bag = groups_[1]`

        rows_ = [`[] ~ [v] ~ $dice` for v in range(self.roll(3))]
        for _ in $steps:
            self.pick(rows_).append($small)
            if $test:
                rows_.append(`[] ~ rows_[0]`)
        for row_ in rows_:
            self.see_all(row_)

        self.put(self.shelf.setdefault($word, []), $small)
        if $test:
            self.shelf[$word] = `[] ~ $bag`

        self.put(self.heaps, `$dice ~ $bag ~ []`)

        bag_ = []
        for _ in $steps:
            bag_.append($small)
            if $test:
                $unit.bag, bag_ = bag_, `[] ~ [1]`
        self.see_all(bag_)
        """,
        parts={"end_turn": NEW_UNITS},
        is_lasting=True,
        number="`len($bag) ~ sum($bag) ~ max($bag, default=0)`",
        list="$bag[:4]",
    ),
    Feature(
        "dataclasses",
        """
        `me.kit ~ $player.kit ~ self.kits[0]` = `$new_kit ~ $kit`

        self.put(self.kits, `$new_kit ~ $kit`)

        kit_ = `$kit ~ $new_kit`
        $block
        `self.put(kit_.spare, $small) ~ kit_.wear($small) ~ kit_.weight = $small`
        self.see_kit(kit_)

        one_, other_ = $kit, `$kit ~ $new_kit`
        self.see((one_ == other_) + 2 * (one_ is other_) + 4 * (one_.spare is other_.spare))
        self.see(self.kits.`count ~ index`(self.kits[-1]) + 4 * (other_ in self.kits))

        match $kit:
            case Kit(`1 | 2 ~ weight=3`):
                $block
            case Kit(weight_, [first_, *_]):
                self.see(weight_ + first_)

        self.put(self.bids, Bid($small`, $small ~ , bonus=2 ~ `))
        `self.bids.sort() ~ self.bids.sort(reverse=True) ~ max(self.bids).amount = 0 ~ self.bids.remove(min(self.bids))`

        self.see(Bid($small, 1) `< ~ >= ~ ==` Bid($small, self.roll(2)))

        token_ = Token($small)
        self.put(self.tokens, token_)
        $block
        `token_.y = $small ~ self.pick(self.tokens).x = $small ~ self.tokens[0] = replace(token_, y=1)`

        tokens_ = [Token(v, 1) for v in $some]
        chosen_ = `self.pick(tokens_) ~ max(tokens_, key=lambda v: v.x) ~ tokens_[0] if $test else Token(0)`
        chosen_.y += $small
        self.see_all([v.y for v in tokens_])

        self.vault.add($small)
        self.see(len(self.vault) + self.vault[-1] + ($small in self.vault))

        hoards_ = [Hoard($dice), self.vault, Hoard($some)]
        self.vault = `max(hoards_) ~ sorted(hoards_)[1] ~ hoards_[0] or hoards_[2] ~ copy.deepcopy(hoards_[1])`
        self.see(hoards_.`count ~ index`(hoards_[2]) + 4 * (hoards_[0] `!= ~ >` hoards_[1]))

        if self.burning:
            self.burning.left -= 1
            $block
        else:
            self.burning = `Fuse(self.roll(3) - 1) ~ Fuse(2) if $test else None`

        grid_ = copy.`copy ~ deepcopy`(`[$kit.spare, $dice] ~ {0: $kit.spare, 1: [2]}`)
        self.put(grid_[0], $small)
        self.see_all(grid_[0] + grid_[1])

        self.put(self.wolves, Wolf(`health=$small ~ prey=$some[:3], is_fed=$test ~ `))
        wolf_ = self.pick(self.wolves)
        `wolf_.health += 1 ~ self.put(wolf_.prey, $small) ~ wolf_.tracks[a % 2] = $small ~ wolf_.humour = $mood`
        """,
        parts={"end_turn": "if self.roll() > 3:\n    `me.kit ~ self.kits[-1]` = Kit(self.roll())"},
        is_lasting=True,
        number="$kit.`weight ~ uses ~ wear(2)`",
    ),
    Feature(
        "labels",
        """
        `self.weather ~ $player.temper ~ self.signs[$number % 2]` = $mood

        match `self.weather ~ me.temper`:
            case "calm":
                $block
            case "angry" | "sly":
                self.weather = $mood

        self.banner = `self.pick(list(Colour)) ~ Colour.GREEN if self.banner.is_warm else Colour.RED`

        self.put(self.omens, $mood)
        `self.omens.sort() ~ self.shuffle(self.omens) ~ self.weather = self.omens[0]`
        self.see(self.omens.count($mood))

        self.put(self.trail, ($small, $mood))
        `self.trail.sort() ~ self.see((2, "calm") in self.trail) ~ self.trail = self.trail[::-1]`

        if not self.pouch:
            self.pouch = `random.sample(RUNES, 4) ~ RUNES[-3:] ~ [v for v in RUNES if v.might == 1]`
            random.shuffle(self.pouch)
        self.put(me.held, self.pouch.pop())

        rune_ = `self.pick(RUNES) ~ Rune($mood, self.roll(2) - 1)`
        if rune_ in me.held:
            me.held.remove(rune_)
            $block
        else:
            self.put(me.held, rune_)

        me.held.sort(key=lambda v: `v.might ~ v.title ~ (v.title, -v.might)`)

        self.see_all(random.`sample($some, 1) ~ choices($some, k=2) ~ choices([4, 5], [$small, 2], k=self.roll(2))`)

        values_ = `$dice ~ list($pile)`
        del values_[`$small % 3 : ~ : $small % 3 ~ 1:-1 ~ ::2 ~ ::-2 ~ -2:`]
        self.see_all(values_)
        del values_

        del $pile[`1: ~ :1 ~ :`]

        given_ = `{"second": $small} ~ dict(ore=$small, second=1) ~ {"wool": 2, "ox": $small} ~ {}`
        self.see(weighed($small, **given_`, extra=$small ~ `))
        """,
        is_lasting=True,
        number="random.`randint(-1, $small) ~ randint(1, 6) ~ randrange(4) ~ randrange(1, 9, 3) ~ choice($some)`",
        test="""
            $mood `== ~ != ~ <` $mood
            `random.random() < 0.4 ~ random.uniform(1, 3) > 2.5 ~ self.banner is Colour.RED`
        """,
    ),
    Feature(
        "memory",
        """
        self.see(self.ask_memory(range(50)`, player=$player ~ `))

        for _ in $steps:
            `a ~ b ~ c` = self.ask_memory(range(50))
            $block
        """,
        parts={"end_turn": NEW_UNITS},
        is_lasting=True,
    ),
]
