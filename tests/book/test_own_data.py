"""Chapter 14's own cells, run on other files with only the reader's cell changed."""

from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import olsbook as ob
from olsbook.regression.result import RankWarning

NOTEBOOK = Path(__file__).parents[2] / "book" / "14-your-own-data.ipynb"
CELLS = [c.source for c in nbformat.read(NOTEBOOK, as_version=4).cells if c.cell_type == "code"]
(READERS_CELL,) = (i for i, source in enumerate(CELLS) if source.startswith("# Change this cell"))
(FIT_CELL,) = (i for i, source in enumerate(CELLS) if "model = ob.fit(x, y)" in source)

BIRDS = ob.datasets.penguins(complete=False).rename(
    columns={"bill_length_mm": "bill", "body_mass_g": "mass"}
)[["species", "bill", "sex", "mass", "year"]]
BIRDS["mass"] = BIRDS["mass"].astype("Int64")
FEATURES = {"bill": "number", "species": "category", "sex": "category"}
EXPECTED = smf.ols("mass ~ bill + species + sex", BIRDS.astype({"mass": float})).fit()


def csv(table=BIRDS, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def grouped(mark):
    return BIRDS.assign(mass=[m if m is pd.NA else f"{m:,}".replace(",", mark) for m in BIRDS.mass])


def changed(old, new):
    assert old in csv()
    return csv().replace(old, new, 1)


def execute(cells, names):
    for source in cells:
        exec(source, names)
    return names


@pytest.fixture(scope="module")
def opening():
    names = execute(CELLS[:READERS_CELL], {})
    yield names
    names["folder"].cleanup()


@pytest.fixture
def run(opening, tmp_path):
    """Run the chapter on a file with these contents, to its end or only as far as the fit."""

    def run(contents, options=None, target="mass", features=FEATURES, to_the_end=False, **row):
        path = tmp_path / "my data.csv"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        cell = f"{str(path)!r}, {options or {}!r}, {target!r}, {features!r}, {row!r}"
        rest = CELLS[READERS_CELL + 1 : None if to_the_end else FIT_CELL + 1]
        return execute([f"path, options, target, features, new_row = {cell}", *rest], dict(opening))

    return run


def test_the_practice_file_gives_the_fit_that_the_prose_quotes(opening):
    names = execute(CELLS[READERS_CELL:], dict(opening))
    assert np.allclose(names["model"].coef, names["fit_birds"].coef, rtol=1e-10)


# Each holds the same birds. A file that needs options must name this cause without them.
NEEDS_OPTIONS = {
    "semicolons": (csv(sep=";"), {"sep": ";"}, "set sep"),
    "quoted semicolons": (csv(sep=";", quoting=1), {"sep": ";"}, "set sep"),
    "tabs": (csv(sep="\t"), {"sep": "\t"}, "set sep"),
    "european": (csv(sep=";", decimal=","), {"sep": ";", "decimal": ","}, "set sep"),
    "quoted decimal commas": (csv(decimal=","), {"decimal": ","}, "'39,1'.*decimal comma"),
    "thousands": (csv(grouped(",")), {"thousands": ","}, "'3,750'.*thousands"),
    "spaced thousands": (csv(grouped(" ")), {"thousands": " "}, "'3 750'.*thousands"),
    "title": ("Bill, sex and mass\n\n" + csv(), {"skiprows": 2}, "title, set skiprows"),
    "padded title": ("Penguins,,,,\n" + csv(), {"skiprows": 1}, "title, set skiprows"),
    "no header": (csv(header=False), {"names": list(BIRDS)}, "header"),
    "question marks": (csv(na_rep="?"), {"na_values": "?"}, r"Row 4 .*'\?'.*na_values"),
    "question marks in a category": (
        csv(BIRDS.fillna({"sex": "?"})),
        {"na_values": {"sex": ["?"]}},
        r"Row 4 of 'sex' is '\?'.*na_values",
    ),
    "note": (csv() + "Source: Palmer Station\n", {"skipfooter": 1}, "Row 345.*skipfooter"),
    "total": (csv() + f"Total,0,all,{BIRDS.mass.sum()},\n", {"skipfooter": 1}, "total.*skipfooter"),
}
ALSO_GOOD = {
    "plain": (csv(), {}),
    "from R": (csv(na_rep="NA", index=True, quoting=2), {}),
    "from Windows": (csv(lineterminator="\r\n").encode("utf-8-sig"), {}),
    "cp1252": (changed("year", "année").encode("cp1252"), {"encoding": "cp1252"}),
    "aligned": (BIRDS.astype(object).fillna("NA").to_string(index=False), {"sep": r"\s+"}),
    "two kinds of accent": (changed("Adelie", "Ade\u0301lie").replace("Adelie", "Adélie"), {}),
    "comments": ("# Penguins\n" + csv(), {"comment": "#"}),
    "blank first line": ("\n" + csv(), {}),
    "notes on two lines": (csv(BIRDS.assign(note='5", or\nso')), {}),
    "padded": (csv().replace(",", " , "), {}),
    "empty rows": (csv().replace("\nGentoo", "\n\n,,,,\nGentoo", 1) + ",,,,\n\n", {}),
    "exponents": (csv(float_format="%.4e"), {}),
    "three decimals": (csv(float_format="%.3f"), {}),
    "coded gaps": (csv(na_rep="-999").replace("-999", "-999.00", 1), {"na_values": [-999]}),
    "dotted thousands": (
        csv(grouped("."), sep=";", decimal=","),
        {"sep": ";", "decimal": ",", "thousands": "."},
    ),
}
GOOD = ALSO_GOOD | {name: case[:2] for name, case in NEEDS_OPTIONS.items()}


@pytest.mark.parametrize("name", GOOD)
def test_every_way_of_saving_the_birds_gives_the_same_fit(run, name, capsys):
    model = run(*GOOD[name])["model"]
    order = [0, 4, 1, 2, 3]  # the formula puts its categories first
    assert np.allclose(model.coef, EXPECTED.params.iloc[order], rtol=1e-9)
    assert np.allclose(model.stderr, EXPECTED.bse.iloc[order], rtol=1e-9)
    assert "Kept 333 of 344 rows." in capsys.readouterr().out


MISREAD = {name: (text, {}, cause) for name, (text, _, cause) in NEEDS_OPTIONS.items()} | {
    "decimal commas": (csv(sep=";", decimal=","), {"sep": ";"}, "'39,1'.*decimal comma"),
    "bare decimal commas": (csv().replace(".", ","), {}, "line 2.*decimal comma"),
    "one bare decimal comma": (changed("46.1", "46,1"), {}, "line 154.*decimal comma"),
    "bare thousands": (csv(grouped(",")).replace('"', ""), {}, "thousands separator"),
    "lost field": (changed("39.5,", ""), {}, "Row 2.*should have 5 fields"),
    "open quotation": (changed("\nGentoo", '\n"Gentoo'), {}, "quotation mark"),
    "skipping bad lines": (changed("46.1", "46,1"), {"on_bad_lines": "skip"}, "line 154"),
    "decimals as thousands": (csv(decimal=","), {"thousands": ","}, "'39,1'.*decimal"),
    "thousands as decimals": (csv(grouped("."), sep=";"), {"sep": ";"}, "'3.750'.*thousands"),
    "commas both ways": (csv(grouped(","), decimal=","), {"decimal": ","}, "'3,750'.*thousands"),
    "one mark for both": (csv(), {"thousands": "."}, "must be different"),
    "typing error": (changed("39.5", "39.S"), {}, "Row 2 of 'bill' is '39.S'"),
    "currency": (changed("3750", "$3750"), {}, "Row 1 of 'mass'.*no unit, currency"),
    "infinity": (changed("39.5", "inf"), {}, "Row 2 of 'bill' is 'inf'"),
    "row of units": (changed("year\n", "year\n,mm,,g,\n"), {}, "Row 1 of 'mass' is 'g'"),
    "header twice": (csv() + csv(), {}, "Row 345 of 'mass' is 'mass'"),
    "name twice": (changed("year", "bill"), {}, "Two columns"),
    "few rows": (csv(BIRDS[:3]), {}, "3 complete rows are too few"),
    "no rows": (csv(BIRDS[:0]), {}, "no rows under it"),
    "empty column": (csv(BIRDS.assign(bill=np.nan)), {}, "Every entry of 'bill' is missing"),
    "capitals": (changed("female", "Male"), {}, "Row 2 of 'sex' is 'Male'. Is that 'male'"),
    "full stop": (changed("female", "male."), {}, "'male.'. Is that 'male'"),
    "wide letters": (changed("female", "ｍａｌｅ"), {}, "Is that 'male'"),
}


@pytest.mark.parametrize("name", MISREAD)
def test_a_misread_file_ends_in_an_error_that_names_the_cause(run, name):
    contents, options, cause = MISREAD[name]
    with pytest.raises(ValueError, match=cause):
        run(contents, options)


@pytest.mark.parametrize(
    ("features", "cause"),
    [
        (["bill"], "Write features as"),
        ({"mass": "number"}, "without the target"),
        ({"bil": "number"}, "'bil'.*spelling"),
        ({"bill": "float"}, "'float' is not 'number'"),
        ({"sex": "number"}, "'male'.*not a number"),
        ({"year": "%d/%m/%Y"}, "'2007'.*not a date"),
        ({"bill": "category"}, "looks like a number"),
    ],
)
def test_a_mistake_in_the_features_is_named(run, features, cause):
    with pytest.raises(ValueError, match=cause):
        run(csv(BIRDS[:100]), features=features)


def test_words_that_pandas_takes_for_gaps_can_be_levels(run):
    named = BIRDS.dropna().replace({"Adelie": "None", "Gentoo": "NA"})
    assert set(run(csv(named))["clean"]["species"]) == {"None", "Chinstrap"}
    assert len(run(csv(named), {"keep_default_na": False})["clean"]) == 333


def test_a_last_row_that_only_looks_like_a_total_can_be_kept(run):
    arguments = "y", {"x": "number"}
    with pytest.raises(ValueError, match="or to 0"):
        run("x,y\n1,1\n2,2\n3,3\n4,6\n", {}, *arguments)
    model = run("x,y\n1,1\n2,2\n3,3\n4,6\n", {"skipfooter": 0}, *arguments)["model"]
    assert np.allclose(model.coef, [-1, 1.6])


def test_a_new_row_with_an_unknown_level_is_refused(run):
    names = run(csv())
    row = pd.DataFrame({"bill": [40.0], "species": ["Emperor"], "sex": ["male"]})
    with pytest.raises(ValueError, match="'Emperor'.*never saw"):
        names["encode"](row, FEATURES, names["clean"])


def test_the_readers_new_row_is_predicted_with_typical_values_for_the_rest(run):
    table = BIRDS.dropna().assign(day=lambda t: t["year"].astype(str) + "-03-02")
    features = {"bill": "number", "species": "category", "day": "%Y-%d-%m"}
    names = run(csv(table), {}, "mass", features, True, species="Gentoo", day="2008-02-03")
    table["days"] = table["year"].map({2007: 0, 2008: 365, 2009: 731})
    expected = smf.ols("mass ~ bill + species + days", table.astype({"mass": float})).fit()
    row = pd.DataFrame({"bill": [table["bill"].median()], "species": ["Gentoo"], "days": [365]})
    assert np.allclose(names["model"].predict(names["new_x"]), expected.predict(row))


def test_a_new_row_with_an_unknown_feature_is_refused(run):
    with pytest.raises(ValueError, match="new_row has .'bil'."):
        run(csv(), to_the_end=True, bil=40)


LONGLEY, CO2 = ob.datasets.longley(), ob.datasets.co2().rename_axis("week").reset_index()
OTHER_DATA = {
    "collinear": (LONGLEY, "TOTEMP", dict.fromkeys(LONGLEY.columns[1:], "number")),
    "one date": (CO2, "co2", {"week": "%Y-%m-%d"}),
    "ISO date": (CO2[:99], "co2", {"week": "ISO8601"}),
    "true or false": (BIRDS.assign(late=BIRDS["year"] > 2008), "mass", {"late": "category"}),
    "constant target": (BIRDS.assign(zero=0), "zero", {"bill": "number"}),
    "only categories": (BIRDS, "bill", {"year": "category", "sex": "category"}),
    "level of one": (BIRDS.dropna()[:147], "mass", FEATURES),
    "three rows": (pd.DataFrame({"x": [0, 1, 2], "y": [1, 2, 6]}), "y", {"x": "number"}),
    "exact": (pd.DataFrame({"x": [0, 1, 2, 3], "y": [1, 3, 5, 7]}), "y", {"x": "number"}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", OTHER_DATA)
def test_the_whole_chapter_runs_on_other_data(run, name):
    table, target, features = OTHER_DATA[name]
    names = run(csv(table), {}, target, features, to_the_end=True)
    table = table[[target, *features]].dropna().astype({target: float})
    if "week" in table:
        table["week"] = table["week"].astype("int64").astype(float) / 1e15
    terms = [f"C({n})" if kind == "category" else n for n, kind in features.items()]
    expected = smf.ols(f"{target} ~ {' + '.join(terms)}", table).fit()
    assert np.allclose(names["model"].fitted, expected.fittedvalues, rtol=1e-8)


def test_the_whole_chapter_runs_on_dependent_columns_and_says_so(run):
    table = BIRDS.assign(twice=2 * BIRDS["bill"], constant=7)
    features = FEATURES | {"twice": "number", "constant": "number"}
    with pytest.warns(Warning) as caught:
        names = run(csv(table), features=features, to_the_end=True)
    assert any(w.category is RankWarning and "'twice'" in str(w.message) for w in caught)
    assert np.allclose(names["model"].fitted, EXPECTED.fittedvalues)
