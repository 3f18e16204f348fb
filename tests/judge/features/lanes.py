"""Code that the lanes run in another form than it is written: ladders of like arms, and a turn's main loop."""

from judge.templates import Feature

SOME = "`0 ~ 1 ~ 2 ~ 3 ~ 7 ~ 200`"
WORD = '`"wood" ~ "ore" ~ "wool"`'
ARMS = [
    f"self.see({SOME} + `a ~ a ~ a ~ self.roll()`)",
    f"a = (a + {SOME} * self.roll(`3 ~ 6`)) % 50",
    f"b = {SOME}; self.say('takes `one ~ two`'); self.see(NAMES.index({WORD}))",
    "self.see(fixed[`0 ~ 1 ~ 2`] + (4, 'x', 2.5)[`0 ~ 0 ~ 0 ~ 0 ~ 0`])",
    "self.see(sum(range(`1 ~ 2 ~ 4`)))",
    "items.append(`1 ~ 2 ~ 300`); items.pop(0)",
    "self.see(sum(v * `2 ~ 2 ~ 2 ~ 2 ~ 3` for v in fixed) + `1 ~ 2`)",
    "self.see(a // `2 ~ 3 ~ 5` if b > `1 ~ 2 ~ 4` else `0 ~ 9`)",
    f"return a + {SOME}",
    "kind_ = `2 ~ 3 ~ 4`",
]
# Each list has a subject and its keys. Two of the keys may be equal.
SUBJECTS = [
    ("self.roll(7)", ["1", "2", "3", "`4 ~ 4 ~ 4 ~ 2`", "5", "`6 ~ 6 ~ 9`"]),
    ("$small", ["0", "1", "2", "3", "4"]),
    ('self.roll(["a", "b", "c", 4, 5, None])', ['"a"', '"b"', '"c"', "4", "5"]),
]


def ladders():
    for number, arm in enumerate(ARMS):
        subject, keys = SUBJECTS[number % len(SUBJECTS)]
        start = f"kind_ = {subject}\n"
        yield start + "".join(f"if kind_ == {key}:\n    {arm}\n" for key in keys) + "if kind_ == 7:\n    $effect"
        yield start + "el".join(f"if kind_ == {key}:\n    {arm}\n" for key in keys) + "else:\n    $block"
        cases = "".join(f"    case {key}:\n        {arm}\n" for key in keys)
        yield f"{start}match kind_:\n{cases}    case `_ ~ 7`:\n        $effect"
    inner = "".join(f"    if die_ == `{key} ~ {key} ~ {key + 1}`:\n        self.see({SOME})\n" for key in range(1, 6))
    yield "kind_, die_ = self.roll(), self.roll()\n" + "".join(f"if kind_ == {key}:\n{inner}" for key in range(5))[:-1]


FEATURES = [
    Feature("ladders", "\n\n".join(ladders())),
    Feature(
        "main_loop",
        parts={
            "main_loop": """
                a, b, c = self.roll(), 2, self.trace % 11
                while True:
                    a = $call % 50
                    if self.roll(`4 ~ 8`) == 1:
                        `break ~ return`
                    self.see($call + b)
                    if `not self.ask_whether() and self.roll() > 4 ~ self.roll(9) == 1`:
                        break
                self.see(a + b + c)

                a, b, c = me.points, self.roll(), 3
                if self.roll() == 1:
                    return
                limit, share, is_bold = self.roll(300), self.roll() / 4, self.roll() > 3
                while self.roll(`5 ~ 9`) > 1 + is_bold:
                    last = self.roll()
                    if last == 2:
                        continue
                    b = ($call + limit) % 500
                    c = $call % 7
                    share += `0.5 ~ 0`
                else:
                    self.see(int(share * 4) + limit + b)

                a, b, c = 1, 2, 3
                word, seen = `"ore" ~ self.pick(NAMES)`, `None ~ None ~ [self.roll()]`
                while self.roll(7) > 1:
                    self.see($call + $call + NAMES.index(word) + (seen is None))
                    `word = self.pick(NAMES) ~ c = self.roll() ~ self.see(self.roll() if self.roll() > 3 else 0)`
                    if self.roll(12) == 1:
                        `self.win(me) ~ return ~ self.extra_turn() if self.roll() == 1 else None`
            """
        },
    ),
]
