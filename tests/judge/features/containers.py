"""Local lists, sets and dicts, also under two names. Nothing here depends on the order of a set."""

from judge.templates import Feature

FEATURES = [
    Feature(
        "list_aliases",
        """
        one_ = $dice
        copy_ = `list(one_) ~ one_[:] ~ one_.copy() ~ one_ + [] ~ one_ * 1`
        `one_ += [$small] ~ one_.append($small) ~ copy_ *= 2 ~ copy_.reverse()`
        self.see_all(one_ + copy_)
        """,
        outside_loops="""
        one_ = $dice
        other_ = one_
        `other_ += [$small] ~ other_ *= 2 ~ other_ = other_ + [1] ~ other_ += other_ ~ other_ += ($small, 2)`
        $block
        self.see_all(one_ + other_)

        one_ = $dice
        other_ = one_ if $test else `list(one_) ~ $dice`
        `other_.append($small) ~ one_ += $dice ~ other_ *= self.roll(3) - 1 ~ one_.clear() ~ other_.sort()`
        self.see_all(one_ + other_)

        evens_, odds_ = [], `[] ~ $dice`
        target_ = evens_ if $test else odds_
        for v_ in $dice:
            target_.append(v_)
        self.see_all([*evens_, 0, *odds_])

        evens_, odds_ = [], []
        for v_ in (self.roll(), $small, self.roll()):
            target_ = odds_ if v_ % 2 else evens_
            `target_.append(v_) ~ target_ += [v_]`
        self.see_all([*evens_, 0, *odds_])

        one_ = other_ = $dice
        if $test:
            one_ = $dice
        one_.append($small)
        self.see_all(other_)

        one_, other_ = $dice, $dice
        first_ = one_
        if $test:
            one_, other_ = other_, one_
        one_ += [$small]
        self.see_all([*first_, 0, *other_])

        one_ = $dice
        other_ = push(one_, $small)
        `other_.append(1) ~ one_.pop() ~ push(other_, 2)`
        self.see_all(one_ + other_)

        one_ = $dice
        other_ = `one_ or $some ~ self.shorter(one_, $dice) ~ me.hand if $test else one_`
        other_.reverse()
        self.see_all(one_ + other_)
        """,
    ),
    Feature(
        "grids",
        """
        table_ = `[[0] * 3 for _ in range(2)] ~ [[1, 2, $small], [$small, 0, 0]]`
        for _ in $steps:
            table_[$small % 2][$small % 3] += $small
        self.see_all(`table_[0] + table_[1] ~ [v for line in table_ for v in line] ~ map(sum, table_)`)

        table_ = [[self.roll() for _ in range(2)] for _ in range(2)]
        table_[0][1], table_[1][0] = table_[1][0], table_[0][1]
        self.see_all(`[x - y for x, y in zip(*table_)] ~ max(table_) ~ sorted(table_)[0]`)

        table_ = [$dice for _ in range(2)]
        self.see_all(table_[$small % 2])
        self.see(sum(len(line) for line in table_))
        """,
        outside_loops="""
        table_ = [[0] * 2] * 2
        table_[$small % 2][$small % 2] = self.roll()
        self.see_all(table_[0] + table_[1])

        table_ = [[0, 1], [2, 3], [4, $small]]
        line_ = table_[$small % 3]
        `line_[0] = $small ~ line_.reverse() ~ table_[1][1] += 5`
        self.see_all([*line_, *table_[0], *table_[1], *table_[2]])

        bins_ = `[[], []] ~ ([], [1])`
        for v_ in $dice:
            bins_[v_ % 2].append(v_)
        self.see_all([*bins_[0], 0, *bins_[1]])
        """,
    ),
    Feature(
        "sets",
        """
        faces_ = $set
        `faces_.add($small) ~ faces_.discard($small) ~ faces_ |= $set ~ faces_ &= $set ~ faces_ -= $set`
        self.see_all(sorted(faces_))

        seen_ = set()
        for v_ in $list:
            if v_ in seen_:
                $effect
            seen_.add(v_)
        self.see(len(seen_) + 7 * sum(seen_))

        self.see_all(sorted($set `| ~ & ~ - ~ ^` $set))

        self.see_all([$set `<= ~ < ~ == ~ >=` $set, max($set, default=0), any(v > 4 for v in $set)])

        left_ = {1, 2, 3, 4}
        for _ in $steps:
            `left_.discard(self.roll()) ~ left_ -= {self.roll(), 1}`
        self.see(min(left_, default=9) + 10 * len(left_))

        words_ = {$word, $word}
        words_.add($word)
        self.see(len(words_) + 4 * ("ore" in words_))
        """,
        outside_loops="""
        one_ = $set
        other_ = `one_ ~ one_ ~ set(one_) ~ one_ if $test else $set`
        `other_ |= $set ~ other_ &= $set ~ other_ -= $set ~ other_ = other_ | {7} ~ other_.add(7) ~ one_.discard(2)`
        self.see_all(sorted(one_) + sorted(other_))

        low_, high_ = set(), $set
        target_ = low_ if $test else high_
        for v_ in $dice:
            target_.`add ~ discard`(v_)
        self.see_all([*sorted(low_), 0, *sorted(high_)])
        """,
        set="`set($dice) ~ set($list) ~ {$small, $small, 2} ~ {v % 4 for v in $list}`",
        number="len($set)",
        test="$small in $set",
    ),
    Feature(
        "dicts",
        """
        stock_ = {"wood": $small, "ore": 0, "wool": 2}
        for _ in $steps:
            stock_[$word] += $small
        self.see_all(stock_.values())

        tally_ = {}
        for v_ in $list:
            tally_[v_] = tally_.get(v_, 0) + 1
        for key_, count_ in tally_.items():
            self.see(key_ * 10 + count_)

        found_ = `{} ~ {"ore": 1}`
        for _ in $steps:
            if (word_ := $word) not in found_:
                found_[word_] = $small
        self.see_all([NAMES.index(k) * 10 + found_[k] for k in found_])

        dice_ = $some
        counts_ = {v: dice_.count(v) for v in `range(1, 5) ~ dice_ ~ (1, 2, 6)`}
        self.see_all([len(counts_), counts_.get($small, -1), max(counts_, key=counts_.get), *counts_.values()])

        places_ = {v: place for place, v in enumerate($list) if $test}
        self.see_all(`places_ ~ places_.values() ~ sorted(places_.keys())`)

        pairs_ = {$small: 1, $small: 2, 3: $small}
        $block
        self.see_all([k * 10 + v for k, v in pairs_.items()])

        self.see((`COSTS | PREMIUMS ~ PREMIUMS | COSTS ~ COSTS | {"wool": a}`).get($word) or 0)
        """,
        outside_loops="""
        one_ = {"wood": 1, "ore": $small}
        other_ = `one_ ~ one_ ~ dict(one_) ~ one_ if $test else {"wood": 0, "ore": 0}`
        `other_["ore"] += 1 ~ other_[$word] = 8 ~ other_ |= PREMIUMS ~ other_ = other_ | {"ore": 9}`
        self.see_all([*one_.values(), *other_.values()])

        one_ = {1: $small}
        values_ = one_.values()
        one_[self.roll(3)] = $small
        self.see_all(values_)
        """,
        number="`LADDERS.get($small, 0) ~ (COSTS | PREMIUMS)[$word] ~ {1: a, 2: b}.get(self.roll(3), c)`",
        test="`$small in LADDERS ~ $word in COSTS`",
    ),
    Feature(
        "counters",
        """
        for face_, count_ in Counter($list).`items() ~ most_common() ~ most_common(2)`:
            self.see(face_ * 10 + count_)

        face_, count_ = Counter($some).most_common(1)[0]
        self.see(face_ * 10 + count_)

        counts_ = Counter(`$list ~ self.roll(3) for _ in $steps`)
        self.see_all([counts_[$small], len(counts_), $small in counts_, max(counts_.values(), default=0)])

        self.see(sorted(Counter($some).values()) `== [1, 2] ~ == [1, 1] ~ < [2]`)

        counts_ = Counter()
        for v_ in $dice:
            counts_[v_ % 3] += $small
        self.see_all([k * 10 + v for k, v in counts_.`items ~ most_common`()])

        counts_ = Counter([$word for _ in $steps])
        self.see_all([counts_["ore"], counts_[$word], *map(NAMES.index, counts_)])
        """,
        number="Counter($list)[$small]",
    ),
]
