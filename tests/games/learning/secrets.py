"""Guessing games. Whoever peeks wins them all, and whoever does not can only win by luck."""

from simulator import Choice, Count, Event, Game, List, Option, Pile, Player, Rules, Seats, Subset

FACES = (1, 2, 3, 4)
WAYS = "state", "local", "branch", "options", "pile", "dice", "throw", "question", "progress", "stored"


class Ways(Rules):
    way = Option("state", choices=[*WAYS, "open"])


class Guesser(Player):
    score = Count()
    hits = Event()


class Guess(Game):
    """In each way, the secret would reach a careless look ahead by another road. In "open" it is no secret."""

    rules = Ways()
    players = Seats(Guesser, min=1, max=1, default=1)
    secret = Count(hidden=True)
    deck = Pile(4, hidden=True)
    shown = Count()
    guessed = Count()
    dice = List(2)
    matches = Count()
    guess = Choice()
    keep = Subset()

    def turn(self, me):
        hit = self.one_guess(self.rules.way)
        self.guessed = self.shown = 0
        me.score += hit
        me.hits += hit

    def one_guess(self, way):
        if way == "open":
            self.shown = self.roll(4)
            return self.guess(FACES) == self.shown
        if way == "dice":
            return self.guess(FACES) == self.roll(4)
        if way == "pile":
            self.deck = list(FACES)
            self.shuffle(self.deck)
            return self.guess(FACES) == self.deck.pop()
        if way == "stored":
            die = self.roll(4)
            self.secret = die
            return self.guess(FACES) == die
        self.secret = self.roll(4)
        if way == "local":
            known = self.secret
            return self.guess(FACES) == known
        if way == "branch":
            face = 1
            for other in FACES:
                if self.secret == other:
                    face = other
            return self.guess(FACES) == face
        if way == "options":
            outcomes = [face == self.secret for face in FACES]
            return outcomes[self.guess(range(4))]
        if way == "question":
            if self.secret <= 2:
                return self.guess(FACES) == self.secret + 0
            return self.guess(FACES) == self.secret
        if way == "throw":
            kept = self.keep(self.dice)
            self.dice = [self.roll(1 + 1) * 0 for _ in kept]
            self.matches = 1 + kept[0] + 2 * kept[1] == self.secret
            return self.matches
        self.guessed = self.guess(FACES)
        if way == "progress":
            self.roll()
        return self.guessed == self.secret

    def score(self, player):
        return player.score + (self.rules.way == "progress" and self.guessed > 0 and self.guessed == self.secret)

    def end_round(self):
        if self.round == 2:
            self.end()


class Sealing(Rules):
    way = Option("together", choices=["together", "list", "hand", "open"])


class Hand(Player):
    coin = Count(hidden=True)


class Pennies(Game):
    """Seat 2 answers last, and wins if the coins match."""

    rules = Sealing()
    players = Seats(Hand, min=2, max=2)
    table = Count()
    side = Choice()

    def turn(self, me):
        other = self.opponents[0]
        if self.rules.way == "together":
            first, second = self.side.together(self.players, (0, 1))
        elif self.rules.way == "list":
            first, second = [self.side((0, 1), player=player) for player in self.players]
        elif self.rules.way == "hand":
            me.coin = self.side((0, 1))
            second = self.side((0, 1), player=other)
            first = me.coin
        else:
            self.table = self.side((0, 1))
            second = self.side((0, 1), player=other)
            first = self.table
        self.win(other if first == second else me)
