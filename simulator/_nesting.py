"""How deeply users' JSON or TOML is nested. Check it before walking such data by recursion."""


def nesting(data: object) -> int:
    depth, level = 0, [data]
    while holders := [part for part in level if isinstance(part, list | dict)]:
        depth += 1
        level = [inner for part in holders for inner in (part.values() if isinstance(part, dict) else part)]
    return depth
