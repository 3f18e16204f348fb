from simulator import Choice, Count, Game, Player, Seats, Strategy


class P(Player):
    coins = Count()
    score = Count()


class G(Game):
    players = Seats(P, min=4, max=4)
    card = Choice()
    victim = Choice()

    def gain(self, me, n):
        me.coins += n
        if me.coins >= 5:
            me.coins -= 5
            me.score += 1

    def hit(self, me, n):
        v = self.victim(self.opponents)
        v.coins -= min(v.coins, n)

    def turn(self, me):
        c = self.card([self.roll(100) - 1 for _ in range(3)])
        if c == 0:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 1:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 2:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 3:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 4:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 5:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 6:
            self.gain(me, 2)
            self.hit(me, 1)
        if c == 7:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 8:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 9:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 10:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 11:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 12:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 13:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 14:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 15:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 16:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 17:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 18:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 19:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 20:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 21:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 22:
            self.gain(me, 2)
            self.hit(me, 1)
        if c == 23:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 24:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 25:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 26:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 27:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 28:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 29:
            self.gain(me, 2)
            self.hit(me, 1)
        if c == 30:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 31:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 32:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 33:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 34:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 35:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 36:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 37:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 38:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 39:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 40:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 41:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 42:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 43:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 44:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 45:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 46:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 47:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 48:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 49:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 50:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 51:
            self.gain(me, 2)
            self.hit(me, 1)
        if c == 52:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 53:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 54:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 55:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 56:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 57:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 58:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 59:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 60:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 61:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 62:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 63:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 64:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 65:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 66:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 67:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 68:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 69:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 70:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 71:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 72:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 73:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 74:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 75:
            self.gain(me, 2)
            self.hit(me, 2)
        if c == 76:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 77:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 78:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 79:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 80:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 81:
            self.gain(me, 3)
            self.hit(me, 1)
        if c == 82:
            self.gain(me, 3)
            self.hit(me, 3)
        if c == 83:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 84:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 85:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 86:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 87:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 88:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 89:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 90:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 91:
            self.gain(me, 1)
            self.hit(me, 2)
        if c == 92:
            self.gain(me, 2)
            self.hit(me, 1)
        if c == 93:
            self.gain(me, 1)
            self.hit(me, 1)
        if c == 94:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 95:
            self.gain(me, 1)
            self.hit(me, 3)
        if c == 96:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 97:
            self.gain(me, 3)
            self.hit(me, 2)
        if c == 98:
            self.gain(me, 2)
            self.hit(me, 3)
        if c == 99:
            self.gain(me, 2)
            self.hit(me, 2)

    def end_round(self):
        if self.round == 15:
            self.end()


class S(Strategy):
    def card(self, view, options):
        return max(options)

    def victim(self, view, options):
        return max(options, key=lambda p: p.coins)
