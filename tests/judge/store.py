"""State as Python holds it."""

from judge.stand_in import Count, Flag, List, OneOf, Pile


class Store:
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
            case OneOf():
                return declared.start[index] if isinstance(declared.start, list) else declared.start
            case dict():
                return dict(declared)
            case Pile():
                return []
            case List():
                places = range(self.under_rules(declared.size))
                return [self.created(declared.of, place) for place in places]
        record = object.__new__(type(declared))
        vars(record).update({name: self.created(part, index) for name, part in declared._declared.items()})
        vars(record).update(_table=self.table)
        vars(record).setdefault("index", index)
        return record

    def assigned(self, declared, new):
        match declared:
            case Count():
                return int(new)
            case Flag():
                return bool(new)
            case List() if not isinstance(new, list):
                return list(new)
        return new
