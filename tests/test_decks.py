"""Decks, as people really save them."""

import pandas as pd
import pytest
from helpers import fairdice

import simulator as sim
from simulator._present.spreadsheets import xlsx_bytes
from simulator.games.tierarzt._deck_reader import read_deck

TILES = [
    ("Żółw", "maść", "Säftchen"),
    ("Żółw", "maść", "Säftchen"),
    ("Bär", "pigułka", "maść", "maść"),
    ("Bär", "Säftchen", "pigułka"),
]
BODY = "Żółw;maść;Säftchen;;2\nBär;pigułka;maść;maść;1\nBär;Säftchen;pigułka;;1\n"
HEADER = "animal;medicine_1;medicine_2;medicine_3;count\n"
PLAIN = HEADER + BODY
SAVED = {
    "commas": PLAIN.replace(";", ",").encode(),
    "byte-order mark": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": PLAIN.encode("cp1250"),
    "excel's unicode text": PLAIN.replace(";", "\t").encode("utf-16"),
    "title and empty rows": ("Mein Spiel, 2016\n;;;\n\n" + PLAIN + ";;;;\n").encode(),
    "separator line": ("sep=;\n" + PLAIN).encode(),
    "case and spaces": PLAIN.replace("Bär;Säftchen;pigułka", " BÄR ;säftchen\u00a0; Pigułka").encode(),
    "german": ("Tier;Medizin 1;Medizin 2;Medizin 3;Anzahl\n" + BODY).encode(),
    "polish": ("Zwierzę;Lek 1;Lek 2;Lek 3;Ilość\n" + BODY).encode("cp1250"),
    "finnish": ("Eläin;Lääke 1;Lääke 2;Lääke 3;Määrä\n" + BODY).encode(),
    "amounts": (
        "animal;needs;count\nŻółw;1 maść, 1x Säftchen;2\nBär;pigułka + 2 maść;1\nBär;Säftchen, pigułka;1\n"
    ).encode(),
    "points, art and text": (
        "Name;Animal;Medicine 1;Medicine 2;Medicine 3;Points;Art;Description;Count\n"
        "Tim;Żółw;maść;Säftchen;;4;a.png;Slow, but sure;2\nBo;Bär;pigułka;maść;maść;7;b.png;Ouch;1\n"
        "Al;Bär;Säftchen;pigułka;;2;b.png;;1\n"
    ).encode(),
    "no header": BODY.encode(),
    "numbered, in one cell": (
        "Nr;Anzahl;Tier;Medizin\n1;2;Żółw;maść, Säftchen\n2;;Bär;pigułka + maść + maść\n3;1;Bär;Säftchen, pigułka"
    ).encode(),
    "xlsx": xlsx_bytes(
        {"deck": [["Deck"], [], *([int(c) if c.isdigit() else c for c in line.split(";")] for line in PLAIN.split())]}
    ),
}


def tiles(deck):
    return [(animal, *medicines) for animal, medicines in deck.tiles]


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(way, tmp_path):
    (tmp_path / "deck").write_bytes(SAVED[way])
    assert tiles(read_deck(tmp_path / "deck")) == TILES


def test_a_column_for_each_medicine_and_unused_columns_are_named(write):
    deck = read_deck(write("deck.csv", "animal;pill;syrup;notes\nowl;1;2;shy\nbat;;x;\n"))
    assert tiles(deck) == [("owl", "pill", "syrup", "syrup"), ("bat", "syrup")]
    with_points = write("points.csv", "animal;medicine_1;Points\nowl;pill;2\nbat;syrup;3\n")
    notes = sim.exact("tierarzt", rules={"deck": with_points, "goal": 1}).notes
    assert notes[0].startswith("The 2 tiles")
    assert notes[1].endswith("the column “Points”.")


def test_a_dataframe():
    assert (
        tiles(read_deck(pd.DataFrame([(*tile, None)[:4] for tile in TILES], columns=["animal", "m1", "m2", "m3"])))
        == TILES
    )


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (PLAIN + "Bär;a;b\nBär;a;pigulka\n", "row 6: 'pigulka' is a sixth medicine.*Did you mean 'pigułka'"),
        (PLAIN + "Eule;;;;1\n", "row 5: 'Eule' has no medicines"),
        (PLAIN + ";maść;;;1\n", "row 5: the animal is missing"),
        (PLAIN + "Eule;maść;;;1,5\n", "row 5: the count '1,5'"),
        (PLAIN + "Eule;maść;;;9999\n", "row 5: .* limit"),
        (HEADER, "no tiles"),
        ("", "no tiles"),
        ("animal;a;b;c;d;e;Points\nowl;1;2;0;1;1;7\nbat;0;1;1;1;1;3\n", r"only five medicines.*G \(Points\)"),
        (
            "animal;first;second;art\nowl;a;b;o.png\nbat;c;d;b.png\nowl;a;b;o.png\nbat;c;d;b.png\n",
            r"If column D \(art\) holds no medicines",
        ),
        ("PK\x03\x04 broken", "spreadsheet"),
    ],
)
def test_what_is_wrong_is_named(text, told, write):
    with pytest.raises(sim.FairdiceError, match=told):
        read_deck(write("deck.csv", text))


@pytest.mark.parametrize("name", ["deck.csv", "deck.xlsx"])
def test_the_written_deck_plays_the_same_but_is_not_called_assumed(name, tmp_path):
    fairdice("games", "tierarzt", "--out", tmp_path / name)
    own, assumed = sim.run("tierarzt", rules={"deck": tmp_path / name}, games=999), sim.run("tierarzt", games=999)
    assert own.table.equals(assumed.table)
    assert "assumed" in repr(assumed)
    assert "assumed" not in repr(own).replace(str(tmp_path), "")


def test_an_edited_deck_is_not_overwritten(write):
    assert "exists" in fairdice("games", "tierarzt", "--out", write("deck.csv", PLAIN), status=2).stderr
