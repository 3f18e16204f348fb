"""Two ways to hold state: as Python does, and as the docs say fairdice does. A fair test cannot tell them apart."""

from judge.stand_in import Count, Flag, List, Pile, Record


class PlainStore:
    """Ordinary lists, and assignment rebinds."""

    def __init__(self, table):
        self.table = table

    def under_rules(self, value):
        return getattr(self.table.rules, value) if isinstance(value, str) else value

    def created(self, declared, index=None):
        """The start value. `index` is the place in the innermost list around it."""
        match declared:
            case Count():
                start = self.under_rules(declared.start)
                return start[index] if isinstance(start, list | tuple) else start
            case Flag():
                return declared.start
            case dict():
                return dict(declared)
            case Pile():
                return self.new_list(declared, [])
            case List():
                places = range(self.under_rules(declared.size))
                return self.new_list(declared, [self.created(declared.of, place) for place in places])
        record = object.__new__(type(declared))
        vars(record).update({name: self.created(part, index) for name, part in declared._declared.items()})
        vars(record).update(_table=self.table)
        vars(record).setdefault("index", index)
        return record

    def new_list(self, declared, items):
        return items

    def assigned(self, declared, old, new):
        match declared:
            case Count():
                return int(new)
            case Flag():
                return bool(new)
            case List() if not isinstance(new, list):
                return list(new)
        return new

    def reordered(self, items):
        pass


class CopyingStore(PlainStore):
    """Copies lists on assignment and reordering, and asserts that state stays as it was declared."""

    def new_list(self, declared, items):
        return CopyingList(self, declared, items)

    def assigned(self, declared, old, new):
        if isinstance(declared, Count):
            assert isinstance(new, int), f"{new!r} in a Count"
            assert declared.min is None or new >= declared.min, f"{new} is below a Count's range"
            assert new <= (declared.max or 2 * 10**9), f"{new} is above a Count's range"
        if isinstance(declared, List) and new is not old:  # `pile += [1]` assigns a list to itself.
            return CopyingList(self, declared, new)
        return super().assigned(declared, old, new)

    def reordered(self, items):
        if isinstance(items, CopyingList):
            assert not isinstance(items.declared.of, Record), "a List of Records was reordered"
            items.settle(old_items=())


class CopyingList(list):
    def __init__(self, store, declared, items):
        super().__init__(items)
        self.store, self.declared = store, declared
        self.settle(old_items=())

    def settle(self, old_items):
        """Checks the size, and takes in every item that is not where it was."""
        size = self.store.under_rules(self.declared.size)
        assert len(self) <= size if isinstance(self.declared, Pile) else len(self) == size, f"{len(self)} items"
        for place, item in enumerate(self):
            old = old_items[place] if place < len(old_items) else None
            super().__setitem__(place, self.store.assigned(self.declared.of, old, item))

    def sort(self, **how):
        super().sort(**how)
        self.store.reordered(self)

    def reverse(self):
        super().reverse()
        self.store.reordered(self)


def _then_settle(method):
    def change(items, *arguments):
        old_items = list(items)
        result = method(items, *arguments)
        items.settle(old_items)
        return result

    return change


for _name in ("__setitem__", "__iadd__", "__imul__", "append", "extend", "insert", "pop", "remove", "clear"):
    setattr(CopyingList, _name, _then_settle(getattr(list, _name)))
