"""State, and above all its lists: moved, reordered, replaced, and known by older names."""

from judge.templates import Feature

FEATURES = [
    Feature(
        "piles",
        """
        if len($PILE) < 6:
            $PILE.`append( ~ insert(0,  ~ insert(-1,  ~ insert($small, `$small)

        if $PILE and len($PILE2) < 6:
            $PILE2.append($PILE.pop(` ~ 0`))

        if len($PILE) <= 3:
            `$PILE.extend($PILE) ~ $PILE += $PILE ~ $PILE *= 2 ~ $PILE += $dice[:3] ~ $PILE = $PILE + $PILE`

        `$pile.sort() ~ $pile.sort(reverse=True) ~ $pile.reverse() ~ self.shuffle($pile) ~ $pile.clear()`

        $PILE, $PILE2 = $PILE2, $PILE

        spare_ = $PILE
        $PILE = $PILE2
        $PILE2 = spare_

        $PILE, $PILE2 = $PILE2, $dice

        hands_ = [list(player.hand) for player in self.players]
        for player_ in self.players:
            player_.hand = hands_[player_.index - 1]

        first_ = self.players[0].hand
        for seat_ in range(len(self.players) - 1):
            self.players[seat_].hand = self.players[seat_ + 1].hand
        self.players[-1].hand = first_

        self.see_all(`self.deck + [self.draw_card()] ~ [self.draw_card(), *self.deck] ~ [*self.deck, self.draw_card()]`)
        """,
        number="`len($pile) ~ sum($pile) ~ $pile.count($small) ~ max($pile, default=0)`",
        test="`$small in $pile ~ $pile == $pile ~ $pile < $pile ~ not $pile`",
    ),
    Feature(
        "nested_state",
        """
        i_, j_ = $small % 3, $small % 3
        $NEST[i_], $NEST[j_] = $NEST[j_], $NEST[i_]

        $NEST[0], $NEST[1], $NEST[2] = $NEST[1], $NEST[2], $NEST[0]

        i_ = $small % 3
        spare_ = $NEST[i_]
        $NEST[i_] = $NEST[0]
        $NEST[0] = spare_
        self.see_all(spare_)

        $NEST = `[$NEST[2], $NEST[0], $NEST[1]] ~ $NEST[1:] + $NEST[:1] ~ $NEST[::-1] ~ ($NEST[1], $NEST[0], $NEST[2])`

        $NEST = `reversed($NEST) ~ sorted($NEST) ~ sorted($NEST, key=sum, reverse=True) ~ [v[::-1] for v in $NEST]`

        `$nest.sort() ~ $nest.sort(key=sum) ~ $nest.reverse() ~ self.shuffle($nest)`

        old_ = $NEST[$small % 3]
        `$NEST.sort() ~ $NEST.reverse() ~ self.shuffle($NEST) ~ $NEST = $NEST[::-1]`
        self.see_all(old_)

        old_ = `$NEST ~ list($NEST) ~ sorted($NEST)`
        $NEST = [[$small, 1], [2, $small], [0, 0]]
        self.see_all(old_[$small % 3])

        for line_ in `$nest ~ reversed($nest) ~ sorted($nest)`:
            `line_.reverse() ~ line_.sort() ~ self.see_all(line_)`
            $effect

        self.grid[$small % 3] = [self.grid[1][1], self.grid[$small % 3][0]]

        stack_ = `min ~ max`(self.stacks, key=`len ~ sum`)
        if len(stack_) < 6:
            stack_.append($small)
        """,
        nest="`self.grid ~ self.stacks`",
        pile="self.stacks[`0 ~ 1 ~ -1 ~ self.round % 3 ~ me.index % 3`]",
        list="self.grid[$small % 3]",
        number="`self.grid[$small % 3][$small % 2] ~ len(self.stacks[$small % 3])`",
    ),
    Feature(
        "records",
        """
        board_ = $board
        board_.slots[$small % 2] = board_.climb($small)

        one_, other_ = $board, $board
        one_.stack, other_.stack = other_.stack, one_.stack

        one_, other_ = $board, $board
        one_.slots, other_.slots = other_.slots, one_.slots

        for board_ in `self.boards ~ reversed(self.boards) ~ sorted(self.boards, key=lambda v: -v.level)`:
            self.see(board_.climb(board_.index + 1))
            $block

        board_ = $board
        old_ = board_.slots
        board_.slots = `reversed(old_) ~ [old_[1], $small] ~ (v + 1 for v in board_.slots)`
        self.see_all(old_)

        board_ = $board
        board_.stack, me.hand = me.hand, board_.stack

        board_ = $board
        $block
        board_["level"] = $small
        self.see(board_ is self.boards[0])
        """,
        board="""
        `me.home ~ self.boards[self.roll(2) - 1] ~ self.pick(self.boards) ~ max(self.boards, key=lambda v: v.level)`
        me.home if $test else self.boards[`0 ~ 1`]
        """,
        pile="`me.home.stack ~ self.boards[1].stack ~ self.boards[me.index % 2].stack`",
        number="`$board.level ~ $board.climb(1) ~ $board.slots[0]`",
    ),
    Feature(
        "self_assignment",
        """
        self.row = `reversed(self.row) ~ self.row[::-1] ~ sorted(self.row) ~ tuple(self.row)[::-1]`

        cut_ = $small % 4
        self.row = self.row[cut_:] + self.row[:cut_]

        self.row = [self.row[i - 1] for i in range(len(self.row))]

        self.row = (`self.row[i - 1] ~ sum(self.row) % 9` for i in range(len(self.row)))

        self.row = map(lambda v: (v + self.row[0]) % 10, self.row)

        self.deck = `reversed(self.deck) ~ filter(lambda v: v != self.deck[0], self.deck) ~ (v for v in self.deck if v)`

        $PILE = $PILE[`1: ~ :-1 ~ ::2 ~ ::-1 ~ $small % 3 : ~ -2:`]

        i_ = $small % 4
        self.row[0], self.row[i_] = self.row[i_], self.row[0]

        self.row[0], self.row[self.row[0] % 4] = $small, $small
        """,
    ),
    Feature(
        "slice_assignment",
        """
        self.row[:] = `self.row[::-1] ~ reversed(self.row) ~ sorted(self.row)`

        `self.row[1:] = self.row[:-1] ~ self.row[:2] = self.row[2:4] ~ fixed[:2] = fixed[1:]`

        old_ = $PILE
        $PILE[:] = `$dice ~ $PILE[1:]`
        self.see_all(old_)
        """,
    ),
    Feature(
        "old_names",
        """
        old_ = $PILE
        $PILE = `$dice ~ old_[1:] ~ [] ~ list(old_)`
        $effect
        self.see_all(old_)

        old_ = $PILE
        if $test:
            $PILE = $dice
        if len(old_) < 6:
            old_.append($small)
        self.see_all(old_)

        old_ = $PILE
        for _ in $steps:
            `$PILE = $dice ~ $PILE = $PILE[1:] ~ $PILE.reverse()`
            self.see(sum(old_) + len($PILE))

        old_ = self.row
        if $test:
            self.row = [v `% 7 + 1 ~ * 2 % 10` for v in old_]
        `old_ ~ self.row`[$small % 4] = $small
        self.see_all(old_)

        old_ = $PILE
        $PILE2 = $dice
        `old_.reverse() ~ old_.clear() ~ $PILE.sort() ~ self.shuffle(old_)`
        self.see_all(old_)

        pile_ = `$pile if $test else $pile ~ self.shorter($pile, $pile) ~ [self.deck, me.hand][$small % 2]`
        if len(pile_) < 6:
            `pile_.append($small) ~ pile_ += [$small] ~ pile_.insert(0, $small)`

        pile_ = self.deck if $test else me.hand
        `self.deck ~ me.hand` = $dice
        if pile_:
            self.see(pile_.pop())

        self.see_all(`self.fresh_hand($player) ~ me.hand + self.fresh_hand(me) ~ self.fresh_hand(me) + me.hand`)

        new_ = $dice
        $PILE = new_
        $effect
        self.see_all(new_)
        """,
    ),
    Feature(
        "sharing",
        """
        new_ = $dice
        $PILE = new_
        `new_ ~ new_ ~ $PILE`.`sort() ~ reverse() ~ append($small) ~ clear() ~ insert(0, $small)`
        self.see_all(new_)
        self.see_all($PILE)

        new_ = $some
        if $test:
            $PILE = new_
        `self.shuffle(new_) ~ new_[0] = $small ~ new_ += [$small] ~ new_[:] = $dice ~ $PILE.reverse() ~ new_.pop()`
        self.see_all(new_)
        self.see(new_ is $PILE)

        $PILE = new_ = $some
        for _ in $steps:
            `new_ ~ $PILE`[-1] = $small
            $effect
            self.see(sum(new_) + $PILE[-1])

        new_ = $some
        $PILE = new_
        `new_ ~ $PILE`.reverse()
        if $test:
            $PILE = $dice
        `new_.append($small) ~ $PILE.sort()`
        self.see_all(new_)

        new_ = $some
        count_ = 0
        while count_ < 3 and $test:
            count_ += 1
            $PILE = new_
            `new_.sort() ~ $PILE.reverse() ~ new_[0] = $small`
            if $test:
                new_ = `$some ~ new_[::-1] ~ [$small, *new_[1:]]`
        new_[-1] = $small
        self.see_all(new_)

        for player_ in self.players:
            new_ = $dice
            player_.hand = new_
            `self.shuffle(new_) ~ self.shuffle(player_.hand) ~ new_.append(player_.index)`
            self.see_all(new_)

        new_ = $some
        $PILE = new_
        for v_ in `new_ ~ new_ ~ $PILE`:
            self.see(v_)
            if len(new_) < 6 and $test:
                `$PILE ~ $PILE ~ new_`.`append($small) ~ pop() ~ reverse()`

        old_ = $PILE
        $PILE = $dice
        $PILE2 = old_
        `self.shuffle(old_) ~ old_.sort() ~ $PILE2.reverse() ~ old_.clear() ~ $PILE2[:] = $dice`
        self.see_all(old_)

        old_, other_ = $PILE, $PILE2
        $PILE, $PILE2 = $PILE2, $PILE
        `old_ ~ other_ ~ $PILE`.`reverse() ~ clear() ~ sort()`
        self.see_all(`old_ ~ other_`)
        self.see(old_ is $PILE2)

        self.deck = me.hand
        `self.shuffle(self.deck) ~ self.deck.sort() ~ self.see_all(me.hand)`
        me.hand = $dice

        def put_(cards):
            if $test:
                $PILE = cards
            return cards
        new_ = put_($some)
        `new_ ~ $PILE`.reverse()
        self.see_all(new_)

        new_ = [self.roll() for _ in self.row]
        self.row = new_
        `new_ ~ self.row`[$small % 4] = $small
        `new_.sort() ~ self.row = self.row[::-1] ~ new_[:] = new_[::-1]`
        self.see_all(new_)

        lines_ = [[$small, 1], [2, $small], [0, 0]]
        $NEST = lines_
        `lines_ ~ $NEST`[$small % 3][0] = $small
        self.see_all(lines_[$small % 3])

        line_ = [$small, $small]
        $NEST[$small % 3] = line_
        `$NEST.reverse() ~ self.shuffle($NEST) ~ $NEST.sort() ~ $NEST = $NEST[::-1]`
        `line_[0] = $small ~ $NEST[$small % 3].reverse()`
        self.see_all(line_)

        old_ = $NEST[$small % 3]
        `$NEST.reverse() ~ self.shuffle($NEST) ~ $NEST = $NEST[1:] + $NEST[:1]`
        `old_ ~ $NEST[$small % 3]`.reverse()
        self.see_all(old_)

        hands_ = []
        for _ in self.players:
            hands_.append([self.roll(), $small])
        for player_, new_ in zip(self.players, hands_):
            player_.hand = new_
            `player_.hand.sort() ~ player_.hand.append(1) ~ self.see_all(new_)`
        self.see_all(hands_[0])

        goods_ = {"wood": $small, "ore": 1, "wool": $small}
        me.goods = goods_
        `goods_ ~ me.goods`[$word] += 1
        self.see_all(goods_.values())
        """,
        nest="`self.grid ~ self.stacks`",
    ),
    Feature(
        "change_while_looping",
        """
        for v_ in `$PILE ~ reversed($PILE) ~ list($PILE)`:
            self.see(v_)
            if $test:
                $PILE = `$dice ~ $PILE[1:] ~ []`

        for v_ in `$PILE ~ $PILE ~ $PILE[:] ~ reversed($PILE)`:
            self.see(v_)
            if $test:
                $PILE.`remove(v_) ~ pop() ~ pop(0) ~ reverse()`

        for v_ in $PILE:
            self.see(v_)
            if len($PILE) < 6 and $test:
                $PILE.`append( ~ insert(0, `$small)

        for place_, v_ in enumerate(self.row):
            self.row[`place_ - 1 ~ (place_ + 1) % 4`] = (v_ + $small) % 10

        for v_ in self.row:
            self.row = `self.row[1:] + [v_] ~ reversed(self.row)`
            self.see(v_)

        for v_ in `items ~ fixed`:
            self.see(v_)
            $block

        dice_ = $some
        for v_ in dice_:
            self.see(v_)
            if len(dice_) < 6 and $test:
                `dice_.append($small) ~ dice_.remove(v_) ~ dice_.clear() ~ dice_[-1] = 0`
        self.see_all(dice_)

        dice_ = $some
        for v_ in dice_:
            dice_ = `dice_[1:] ~ [v_, $small] ~ [v for v in dice_ if v != v_]`
            self.see(v_ + len(dice_))

        for line_ in self.stacks:
            self.stacks[$small % 3] = $dice
            self.see_all(line_)
        """,
    ),
    Feature(
        "goods",
        """
        `me ~ $player`.goods[$word] += $small

        word_ = $word
        if me.goods[word_] > 0:
            me.goods[word_] -= 1
            $player.built[word_] = $test

        for word_, count_ in me.goods.items():
            me.goods[word_] = (count_ + COSTS.get(word_, 2)) % 9

        goods_ = $player.goods
        goods_["ore"], goods_["wood"] = goods_["wood"], goods_["ore"] + 1

        before_ = `dict(me.goods) ~ {k: v for k, v in me.goods.items()}`
        me.goods[$word] = $small
        self.see(before_[$word] + (before_ == me.goods))

        me.goods[`min ~ max`(me.goods, key=`me.goods.get ~ lambda k: me.goods[k]`)] += 1

        if (key_ := self.roll()) in self.supply:
            self.supply[key_] += 1

        self.pick(self.farms).crops[$word] += 1
        """,
        number="`me.goods[$word] ~ sum(me.goods.values()) ~ self.supply.get($small, 3)`",
        test="`me.built[$word] ~ all(me.goods[k] >= v for k, v in COSTS.items())`",
    ),
    Feature(
        "events_and_starts",
        """
        `me ~ $player`.faces[`$small % 3 ~ -1 ~ 0`] += `1 ~ $small`

        for place_, v_ in enumerate($some[:3]):
            me.faces[place_] += v_ > 2

        me.lucky += $test
        self.see(`me.lucky ~ sum(me.faces) ~ max(me.faces)`)

        $player.purse += self.prices[$small % 3]

        self.prices[$small % 3] = me.purse % 7
        self.pick(self.farms).age += 1

        me.ready = $small % 2
        me.points = $test
        self.see((me.ready is True) + 2 * (me.points is True) + 4 * isinstance(me.points, bool))
        """,
        number="`me.purse ~ self.prices[$small % 3]`",
    ),
]
