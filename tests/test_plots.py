"""Pictures: what they show is so, their labels stay apart, and they behave as pandas' do."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import DATA, ORCHARD, PIG, ROOT
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from pypdf import PdfReader

import simulator as sim
from simulator._present import fonts

FEW = {"games": 2000}
NO_EFFECT = ROOT / "tests" / "games" / "findings" / "no_effect.py"
THIRTY = """
    from simulator import *
    class Options(Rules):
        goal = Option(20, "steps needed to win")
    class Seat(Player):
        steps = Count()
    class Race(Game):
        title = "狐と鶏 きつね"
        rules = Options()
        players = Seats(Seat)
        mechanics = {
            f"m{n}": Mechanic(f"the long and winding rule number {n}", {"off": {"goal": 21 + n}}) for n in range(30)
        }
        def turn(self, me):
            me.steps += self.roll()
            if me.steps >= self.rules.goal:
                self.win(me)
"""
MAKERS = {
    "run": lambda: sim.run("kurnik", detail=True, **FEW),
    "twelve seats": lambda: sim.run(NO_EFFECT, players=12, **FEW),
    "twelve seats compared": lambda: sim.compare(NO_EFFECT, {"burn": 1}, players=12, **FEW),
    "fox": lambda: sim.impact("kurnik", "fox", games=20_000),
    "joker": lambda: sim.impact("tierarzt", "joker", games=20_000),
    "mechanics": lambda: sim.impact("kurnik", **FEW),
    "together": lambda: sim.impact(ORCHARD, **FEW),
    "words": lambda: sim.sweep("kurnik", {"fox": "off,one_for_one,by_value,all_hens"}, **FEW),
    "grid": lambda: sim.sweep("kurnik", {"fox": "off,by_value,all_hens", "empty_gift": "nothing,lower"}, **FEW),
    "large grid": lambda: sim.sweep(NO_EFFECT, {"burn": "0..39", "players": "2,4"}, games=100),
    "tournament": lambda: sim.tournament(PIG, **FEW),
    "exact": lambda: sim.exact("tierarzt"),
    "check": lambda: sim.check(DATA / "format-1" / "study.toml"),
    "tune": lambda: sim.tune("kurnik", {"goal": "3..9"}, max={"turns_mean": 50}, **FEW),
}


@pytest.fixture(autouse=True)
def no_open_figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def assert_labels_apart(picture):
    """And inside the picture. Slanted ones are left out, since their boxes overlap where their letters do not."""
    FigureCanvasAgg(picture).draw()
    hidden = set()
    for axis in (axis for ax in picture.axes for axis in (ax.xaxis, ax.yaxis)):
        low, high = sorted(axis.get_view_interval())
        ticks = [*axis.majorTicks, *axis.minorTicks]
        shown = axis.get_major_ticks()
        hidden |= {tick.label1 for tick in ticks if tick not in shown or not low <= tick.get_loc() <= high}
    texts = [text for text in picture.findobj(Text) if text.get_visible() and text.get_text() and text not in hidden]
    boxes = [
        (text.get_text(), text.get_window_extent().padded(-1)) for text in set(texts) if text.get_rotation() % 90 == 0
    ]
    assert len(boxes) > 5
    assert not [(one, other) for (one, here), (other, there) in combinations(boxes, 2) if here.overlaps(there)]
    assert not [text for text, box in boxes if not all(picture.bbox.contains(*corner) for corner in box.corners())]


@pytest.mark.parametrize("name", MAKERS)
def test_labels_never_collide(name):
    assert_labels_apart(MAKERS[name]().plot())


def test_a_small_figure_shrinks_its_letters():
    assert_labels_apart(MAKERS["fox"]().plot(figsize=(6, 4)))


@pytest.mark.filterwarnings("ignore:Glyph")
def test_thirty_mechanics_are_one_page(write):
    result = sim.impact(write("race.py", THIRTY), **FEW)
    picture = result.plot()
    assert picture.get_size_inches()[1] < 11
    assert len(picture.axes[0].get_yticklabels()) == 30
    assert len(repr(result).splitlines()) < 35
    assert_labels_apart(picture)


def test_chinese_and_japanese_print_or_are_warned_of(write, tmp_path):
    result = sim.report(write("race.py", THIRTY), tmp_path / "race.pdf", players=2, games=300)
    pages = PdfReader(tmp_path / "race.pdf").pages
    assert sum("winding rule number 29" in page.extract_text() for page in pages[1:]) == 1
    if fonts.fallbacks("狐と鶏きつね").missing:
        assert "No font on this machine" in result.warnings[-1]
    else:
        assert "狐と鶏" in pages[0].extract_text()
        assert len(result.plot().texts[0].get_fontfamily()) > 2
    assert fonts.fallbacks("Żółć") == ({}, "")


@pytest.mark.parametrize("rules", [{}, {"finish_round": True}])
def test_each_bar_holds_the_games_under_it(rules):
    result = sim.run("tierarzt", rules=rules, games=20_000)
    turns, bars = result.games().turns, result.plot("length").axes[0].patches
    assert bars[0].get_x() == turns.min() - 0.5
    for bar in bars:
        assert bar.get_height() == pytest.approx(turns.between(bar.get_x(), bar.get_x() + bar.get_width()).mean())


def test_compared_lengths_are_drawn_where_they_are():
    result = sim.compare("tierarzt", {"finish_round": True, "goal": 4}, games=5000)
    for line, (_, games) in zip(result.plot("length").axes[0].lines, result.games().groupby("variant"), strict=True):
        turns, over = (values[1:] for values in line.get_data())
        assert turns[0] == games.turns.min()
        assert list(over) == pytest.approx([(games.turns <= turn).mean() for turn in turns])


def test_colours_are_centred_on_the_fair_share_and_noise_stays_pale():
    mesh = sim.tournament(PIG, **FEW).plot().axes[0].collections[0]
    assert np.diagonal(mesh.norm(mesh.get_array())).tolist() == pytest.approx([0.5] * len(mesh.get_array()))
    grid = sim.sweep("kurnik", {"roosters": "3,4", "rooster_price": "3,4"}, **FEW).plot("turns_mean")
    mesh = grid.axes[0].collections[0]
    assert mesh.norm.vmax - mesh.norm.vmin > 0.2 * mesh.get_array().max()


def test_plot_makes_pyplots_current_figure(tmp_path):
    result = sim.run(PIG, **FEW)
    assert result.plot(figsize=(9, 5)) is plt.gcf()
    plt.savefig(tmp_path / "plot.png", dpi=50)
    image = plt.imread(tmp_path / "plot.png")
    assert image.shape[:2] == (250, 450)
    assert image.std() > 0.05
    result.save(tmp_path / "saved.png")
    assert len(plt.get_fignums()) == 1, "saving leaves pyplot alone"
    with pytest.raises(sim.FairdiceError, match="figsize"):
        result.plot(figsize=8)
