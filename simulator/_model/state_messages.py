"""What a wrong use of the state is told, in the same words whether the game is compiled or interpreted."""

READ_ONLY = "A strategy may look at the game but not change it. Return the choice instead."


def hidden_message(name: str) -> str:
    return f"'{name}' is hidden from strategies. They see open state, hidden state of `view.me`, and any pile's len()."


def undeclared_message(owner: type, name: str, declaration: str = "Count()") -> str:
    return f"{owner.__name__} has no state called '{name}'. Declare it in the class: `{name} = {declaration}`."


def declaration_for(cls: type) -> str:
    """How state is declared that holds a value of this class."""
    usual = {bool: "Flag()", int: "Count(min=None)", list: "Pile(100)", type(None): "OneOf(object)"}
    return usual.get(cls, f"OneOf({cls.__name__})")


def no_number_message(name: str, value: str, cls: type) -> str:
    if issubclass(cls, float):
        return f"'{name}' holds whole numbers, not {value}. Use // or round()."
    return f"'{name}' holds whole numbers, not {value}. For that, declare it with {declaration_for(cls)}."


def other_order_message(name: str) -> str:
    return (
        f"This dict is still in use after it is assigned to '{name}', but its keys are in another order. "
        "Write them in the order in which they are declared, or assign a copy: dict(...)."
    )


def no_flag_message(name: str, value: str) -> str:
    return f"'{name}' is a Flag, which holds True or False, not {value}. Declare it as a Count, or write bool(...)."


def fixed_size_message(name: str) -> str:
    return f"'{name}' is a List, whose size is fixed. Declare a Pile to add and remove."


def no_list_message(name: str) -> str:
    return f"'{name}' is a list, and cannot become a deque. Declare it as `{name} = OneOf(deque)`."


def whole_record_message(name: str) -> str:
    return (
        f"The records in '{name}' cannot be replaced or change places. Assign to their parts, "
        "or loop over sorted(...) of them, or keep their order as numbers in a List."
    )
