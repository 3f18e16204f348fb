"""docs/how-to/port.md, run from its own blocks."""

import re
import shlex

from helpers import ROOT, assert_near, error_of, fairdice, python, row

import simulator as sim

PAGE = (ROOT / "docs" / "how-to" / "port.md").read_text(encoding="utf-8")
SCRIPT, *STEPS = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_the_port_gives_the_figures_of_the_script(write, tmp_path):
    printed = python(SCRIPT).strip()
    assert f"`{printed}`" in PAGE
    result = sim.run(write("divers.py", "\n\n".join(STEPS)), games=20_000, threads=1)
    for figure, its in zip((row(result, "win_rate", 1), row(result, "blackouts")), printed.split(), strict=True):
        assert_near(figure, float(its), error_of(figure))  # The script plays as many games, so it has the same error.
    for command in re.findall(r"^fairdice (.+)$", PAGE, re.MULTILINE):
        fairdice(*shlex.split(command), cwd=tmp_path)
