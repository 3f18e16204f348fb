"""Love Letter, where a Priest or a King really shows a card."""

from loveletter import Counter, LoveLetter


class Revealing(LoveLetter):
    def show(self, viewer, other):
        self.reveal(other.hand, to=viewer)
        super().show(viewer, other)
