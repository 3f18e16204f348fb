"""Two games without dice or secrets."""

from simulator import Choice, Game, List, Player, Seats, Strategy

LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)
COLUMNS, ROWS = 7, 6


class Noughts(Game):
    """Noughts and crosses."""

    players = Seats(Player, min=2, max=2)
    board = List(9)
    mark = Choice("the square to mark")

    def turn(self, me):
        square = self.mark([square for square in range(9) if not self.board[square]])
        self.board[square] = me.index + 1
        if any(all(self.board[square] == me.index + 1 for square in line) for line in LINES):
            self.win(me)
        elif all(self.board):
            self.end()


class Four(Game):
    """Four in a row."""

    players = Seats(Player, min=2, max=2)
    board = List(COLUMNS, List(ROWS))
    heights = List(COLUMNS)
    drop = Choice("the column to drop a disc into")

    def turn(self, me):
        column = self.drop([column for column in range(COLUMNS) if self.heights[column] < ROWS])
        row = self.heights[column]
        self.board[column][row] = me.index + 1
        self.heights[column] += 1
        if self.makes_four(column, row, me.index + 1):
            self.win(me)
        elif sum(self.heights) == COLUMNS * ROWS:
            self.end()

    def makes_four(self, column, row, disc):
        for across, up in (1, 0), (0, 1), (1, 1), (1, -1):
            if self.run(column, row, across, up, disc) + self.run(column, row, -across, -up, disc) >= 3:
                return True
        return False

    def run(self, column, row, across, up, disc):
        length = 0
        column, row = column + across, row + up
        while 0 <= column < COLUMNS and 0 <= row < ROWS and self.board[column][row] == disc:
            length, column, row = length + 1, column + across, row + up
        return length


class Careful(Strategy):
    """Wins, else blocks, else avoids giving a win, else takes the middle. Of two as near to it, either."""

    def drop(self, view, options):
        mine, theirs, leaning = view.me.index + 1, 2 - view.me.index, view.roll(2) * 2 - 3

        def rank(column):
            row = view.heights[column]
            gives_a_win = row + 1 < ROWS and view.makes_four(column, row + 1, theirs)
            wins, blocks = view.makes_four(column, row, mine), view.makes_four(column, row, theirs)
            return wins, blocks, not gives_a_win, -abs(column - 3), leaning * column

        return max(options, key=rank)
