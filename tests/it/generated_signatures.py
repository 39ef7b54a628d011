"""Writes `case<n>.py` and `plan<n>.json`: a random signature, random calls of it, and a random change."""

import json
import random
import sys

NAMES = "abcde"


def signature():
    """Each parameter as (name, kind, has_default), in a valid order."""
    kinds = sorted(random.choice([0, 1, 1, 1, 1, 3]) for _ in range(random.randint(1, 4)))
    required = random.randint(0, len(kinds))
    listed = [(NAMES[i], kind, random.random() < 0.5 if kind == 3 else i >= required) for i, kind in enumerate(kinds)]
    listed += [("rest", 2, False)] * (random.random() < 0.25) + [("more", 4, False)] * (random.random() < 0.25)
    return sorted(listed, key=lambda it: it[1])


def header(parameters):
    items, previous = [], 1
    for name, kind, has_default in parameters:
        items += ["/"] * (previous == 0 < kind) + ["*"] * (previous < 2 and kind == 3)
        items.append({2: "*", 4: "**"}.get(kind, "") + name + f"='{name}'" * has_default)
        previous = kind
    return items + ["/"] * (previous == 0)


def listing(items):
    if random.random() < 0.7:
        return f"({', '.join(items)})"
    rows = [f"        {item}," + "  # note" * (random.random() < 0.3) for item in items]
    return "(\n" + "".join(row + "\n" for row in rows) + "    )"


def arguments(parameters, removed):
    def value(name):
        number = random.randrange(100)
        return str(number) if name in removed else random.choice([str(number), f"tick({number})", "len(ticks)"])

    positional, keywords, by_position = [], [], True
    for name, kind, has_default in parameters:
        by_position &= kind == 0 or kind == 2 or kind == 1 and random.random() < 0.7
        if kind == 2:
            positional += [value(name) for _ in range(random.randrange(3) * by_position)]
        elif kind == 4:
            keywords += [("extra", value(name))] * (random.random() < 0.5)
        elif has_default and (random.random() < 0.3 or kind == 0 and not by_position):
            by_position = False
        elif by_position:
            positional.append(value(name))
        else:
            keywords.append((name, value(name)))
    random.shuffle(keywords)
    if positional and random.random() < 0.06:
        positional[-1] = f"*[{positional[-1]}]"
    written = [f"{name}={it}" for name, it in keywords]
    if keywords and random.random() < 0.1:
        written[-1] = "**{{'{}': {}}}".format(*keywords[-1])
    return listing(positional + written)


def change(parameters):
    kept = [it for it in parameters if random.random() < 0.8]
    kept.sort(key=lambda it: (it[1], it[2] and it[1] < 2, random.random()))
    wanted = [{"name": name} for name, _, _ in kept]
    if random.random() < 0.5:
        place = random.randint(0, len([it for it in kept if it[1] < 4]))
        may_be_required = not any(has_default for _, _, has_default in kept[:place])
        wanted.insert(place, {"name": "fresh", "value" if may_be_required else "default": "0"})
    return [name for name, _, _ in kept], wanted


def case(number):
    parameters, name = signature(), f"run{number}"
    kept, wanted = change(parameters)
    removed = {it[0] for it in parameters} - set(kept)
    lines = [
        "ticks = []",
        "def tick(value):\n    ticks.append(value)\n    return value",
        f"class Base:\n    def {name}{listing(['self'] + header(parameters))}:",
        f"        print(ticks, {', '.join(sorted(kept))})",
        f"class Relay(Base):\n    def {name}(self, *args, **kwargs):\n        super().{name}(*args, **kwargs)",
    ]
    callees = [f"Base().{name}", f"Relay().{name}"]
    if random.random() < 0.4:
        lines.append(f"def outer{number}(*args, **kwargs):\n    Base().{name}(*args, **kwargs)")
        callees.append(f"outer{number}")
    lines += [random.choice(callees) + arguments(parameters, removed) for _ in range(5)]
    step = {"id": "a", "action": "change_signature", "target_file": f"case{number}.py"}
    step.update(function_name=f"Base.{name}", parameters=wanted)
    return "\n".join(lines) + "\n", {"instructions": [step]}


random.seed(sys.argv[1])
for number in range(int(sys.argv[2])):
    program, plan = case(number)
    with open(f"case{number}.py", "w") as file:
        file.write(program)
    with open(f"plan{number}.json", "w") as file:
        json.dump(plan, file)
