"""Orchard: pick all the fruit together before the raven arrives."""

from simulator import Choice, Count, Event, Game, List, Mechanic, Option, Player, Rules, Seats, Strategy

TREES = 4
DIE = [0, 1, 2, 3, "basket", "raven"]  # A number is a tree.


class OrchardRules(Rules):
    fruit = Option(4, "fruit on each tree", min=1, max=1000)
    basket = Option(1, "fruit picked with the basket", max=1000)
    raven = Option(5, "ravens that lose the game", min=1, max=1000)


class Picker(Player):
    picked = Event("fruit picked")
    baskets = Event("baskets rolled")


class Orchard(Game):
    """A cooperative game: all win when the trees are bare, and all lose to the raven."""

    cooperative = True
    rules = OrchardRules()
    players = Seats(Picker, min=1, max=8, default=2)
    trees = List(TREES, Count(start="fruit"))
    ravens = Count()
    seconds_per_turn = 10
    tree = Choice("the tree to pick from, with the basket")
    mechanics = {"basket": Mechanic("the basket", {"empty": {"basket": 0}, "double": {"basket": 2}})}

    def turn(self, me):
        face = self.roll(DIE)
        if face == "raven":
            self.ravens += 1
            self.say(f"raven {self.ravens} lands")
        elif face == "basket":
            me.baskets += 1
            for _ in range(min(self.rules.basket, sum(self.trees))):
                self.pick_from(self.tree([tree for tree in range(TREES) if self.trees[tree]]), me)
        elif self.trees[face]:
            self.pick_from(face, me)
        if self.ravens == self.rules.raven:
            self.lose()
        elif not any(self.trees):
            self.win()

    def pick_from(self, tree, me):
        self.trees[tree] -= 1
        me.picked += 1
        self.say(f"picks from tree {tree}, which leaves {self.trees}")


class Fullest(Strategy):
    """Picks from the tree with the most fruit."""

    def tree(self, view, options):
        return max(options, key=lambda tree: view.trees[tree])


class Emptiest(Strategy):
    """Picks from the tree with the least fruit."""

    def tree(self, view, options):
        return min(options, key=lambda tree: view.trees[tree])
