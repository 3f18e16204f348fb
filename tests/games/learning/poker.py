"""One hand of two small kinds of poker, played for chips."""

from simulator import Choice, Count, Game, Pile, Player, Seats


class Gambler(Player):
    hand = Pile(1, hidden=True)
    stake = Count()
    score = Count(min=None)


class Kuhn(Game):
    """Three cards, an ante of one chip, and one bet of one."""

    plays_for = "score"
    players = Seats(Gambler, min=2, max=2)
    deck = Pile(3, hidden=True)
    bet = Choice("whether to bet, or to call a bet")

    def setup(self):
        self.deck = [1, 2, 3]
        self.shuffle(self.deck)
        for player in self.players:
            player.hand.append(self.deck.pop())
            player.stake = 1

    def turn(self, me):
        other = self.opponents[0]
        if self.bet():
            me.stake += 1
        if me.stake < other.stake:
            self.pay(other, me)
        elif me.stake == other.stake and (me.stake == 2 or me.index == 1):
            if me.hand[0] > other.hand[0]:
                self.pay(me, other)
            else:
                self.pay(other, me)

    def pay(self, winner, loser):
        winner.score += loser.stake
        loser.score -= loser.stake
        self.end()


class Leduc(Game):
    """Six cards, and two rounds with up to two raises each: of two chips, and of four once a card is turned up."""

    plays_for = "score"
    players = Seats(Gambler, min=2, max=2)
    deck = Pile(6, hidden=True)
    board = Pile(1)
    act = Choice("fold, call or raise")

    def setup(self):
        self.deck = [1, 1, 2, 2, 3, 3]
        self.shuffle(self.deck)
        for player in self.players:
            player.hand.append(self.deck.pop())
            player.stake = 1

    def turn(self, me):
        first, second = self.players
        if self.betting(2):
            self.board.append(self.deck.pop())
            if self.betting(4):
                if self.strength(first) > self.strength(second):
                    self.pay(first, second)
                elif self.strength(second) > self.strength(first):
                    self.pay(second, first)
        self.end()

    def betting(self, size):
        """Returns False if a player folds."""
        raises = acted = 0
        while acted < 2 or self.players[0].stake != self.players[1].stake:
            player, other = self.players[acted % 2], self.players[1 - acted % 2]
            options = ["call"]
            if raises < 2:
                options.append("raise")
            if player.stake < other.stake:
                options.append("fold")
            action = self.act(options, player=player)
            if action == "fold":
                self.pay(other, player)
                return False
            player.stake = other.stake
            if action == "raise":
                player.stake += size
                raises += 1
            acted += 1
        return True

    def strength(self, player):
        return player.hand[0] + (10 if player.hand[0] == self.board[0] else 0)

    def pay(self, winner, loser):
        winner.score += loser.stake
        loser.score -= loser.stake
