"""Chapter 14's own cells, run on other files with only the reader's cell changed."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import olsbook as ob

pytestmark = pytest.mark.notebook

NOTEBOOK = Path(__file__).parents[2] / "book" / "14-your-own-data.ipynb"
CELLS = [c.source for c in nbformat.read(NOTEBOOK, as_version=4).cells if c.cell_type == "code"]
(READERS_CELL,) = (i for i, source in enumerate(CELLS) if source.startswith("# Change this cell"))
(FIT_CELL,) = (i for i, source in enumerate(CELLS) if "name_deciding_rows(first" in source)
(LAST_CELL,) = (i for i, source in enumerate(CELLS) if "side_by_side" in source)

BIRDS = ob.datasets.penguins(complete=False).rename(
    columns={"bill_length_mm": "bill", "body_mass_g": "mass"}
)[["species", "bill", "sex", "mass", "year"]]
BIRDS["mass"] = BIRDS["mass"].astype("Int64")
FORMULA = "mass ~ bill + species + sex"
EXPECTED = smf.ols(FORMULA, BIRDS.astype({"mass": float})).fit()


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
def run(opening, tmp_path, capsys):
    """Run the chapter on a file with these contents, as far as a cell. Keep what it printed."""

    def run(contents, options=None, *formulas, upto=FIT_CELL, **row):
        path = tmp_path / "my data.csv"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        given = {"path": path, "options": options or {}, "new_row": row}
        names = opening | given | {"formulas": list(formulas or [FORMULA])}
        # The first fit needs none of the lessons on the way, which are slow.
        lesson = ("x_sim", "shortest") if upto == FIT_CELL else ()
        cells = CELLS[READERS_CELL + 1 : upto + 1]
        execute([cell for cell in cells if not any(word in cell for word in lesson)], names)
        return names | {"printed": " ".join(capsys.readouterr().out.split())}

    return run


# Each holds the same birds. A file that needs options must name this cause without them.
NEEDS_OPTIONS = {
    "semicolons": (csv(sep=";"), {"sep": ";"}, "sep"),
    "quoted semicolons": (csv(sep=";", quoting=1), {"sep": ";"}, "sep"),
    "tabs": (csv(sep="\t"), {"sep": "\t"}, "sep"),
    "european": (csv(sep=";", decimal=","), {"sep": ";", "decimal": ","}, "sep"),
    "quoted decimal commas": (csv(decimal=","), {"decimal": ","}, "'39,1'.*decimal"),
    "thousands": (csv(grouped(",")), {"thousands": ","}, "'3,750'.*thousands"),
    "spaced thousands": (csv(grouped(" ")), {"thousands": " "}, "'3 750'.*thousands"),
    "title": ("Bill, sex and mass\n\n" + csv(), {"skiprows": 2}, "skiprows"),
    "padded title": ("Penguins,,,,\n" + csv(), {"skiprows": 1}, "skiprows"),
    "no header": (csv(header=False), {"names": list(BIRDS)}, "names"),
    "question marks": (csv(na_rep="?"), {"na_values": "?"}, r"row 4 .*'\?'.*na_values"),
}
ALSO_GOOD = {
    "note": (csv() + "Source: Palmer Station\n", {"skipfooter": 1, "engine": "python"}),
    "padded": (csv().replace(",", " , "), {"skipinitialspace": True}),
    "spaces for gaps": (csv(na_rep=" "), {"skipinitialspace": True}),
    "a level called None": (
        csv().replace("Gentoo", "None"),
        {"keep_default_na": False, "na_values": [""]},
    ),
    "utf-16": (csv(sep="\t").encode("utf-16"), {"sep": "\t", "encoding": "utf-16"}),
    "spare separators": (csv().replace("\n", ",\n"), {}),
    "plain": (csv(), {}),
    "from R": (csv(na_rep="NA", index=True, quoting=2), {}),
    "from Windows": (csv(lineterminator="\r\n").encode("utf-8-sig"), {}),
    "cp1252": (changed("year", "année").encode("cp1252"), {"encoding": "cp1252"}),
    "aligned": (BIRDS.astype(object).fillna("NA").to_string(index=False), {"sep": r"\s+"}),
    "two kinds of accent": (changed("Adelie", "Ade\u0301lie").replace("Adelie", "Adélie"), {}),
    "comments": ("# Penguins\n" + csv(), {"comment": "#"}),
    "blank first line": ("\n" + csv(), {}),
    "notes on two lines": (csv(BIRDS.assign(note='5", or\nso')), {}),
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
def test_every_way_of_saving_the_birds_gives_the_same_fit(run, name):
    names = run(*GOOD[name])
    order = ["Intercept", *(n.replace("None", "Gentoo") for n in names["first"].names[1:])]
    assert np.allclose(names["first"].coef, EXPECTED.params[order], rtol=1e-9)
    assert np.allclose(names["first"].stderr, EXPECTED.bse[order], rtol=1e-9)
    assert "Kept 333 of 344 rows." in names["printed"]
    assert ("No column looks suspicious." in names["printed"]) == (name != "notes on two lines")


MISREAD = {name: (text, {}, cause) for name, (text, _, cause) in NEEDS_OPTIONS.items()} | {
    "decimal commas": (csv(sep=";", decimal=","), {"sep": ";"}, "'39,1'.*decimal"),
    "bare decimal commas": (csv().replace(".", ","), {}, "no name.*decimal mark"),
    "one bare decimal comma": (changed("46.1", "46,1"), {}, "decimal mark.*line 154"),
    "the same, in Python's engine": (changed("46.1", "46,1"), {"engine": "python"}, "no name"),
    "bare thousands": (csv(grouped(",")).replace('"', ""), {}, "thousands mark"),
    "a header with a spare separator": (
        "x;y;\n39;1;3750\n40;5;3900\n42;3;4100\n45;2;4400\n",
        {"sep": ";"},
        "A column with data has no name",
    ),
    "a space for a gap": (csv(na_rep=" "), {}, "'bill'.*row 4 is ''.*skipinitialspace"),
    "gaps kept as text": (csv(), {"keep_default_na": False}, "'bill'.*row 4 is ''.*na_values"),
    "lost field": (changed("39.5,", ""), {}, "row 2 is 'female'"),
    "typing error": (changed("39.5", "39.S"), {}, "'bill'.*row 2 is '39.S'"),
    "currency": (changed("3750", "$3750"), {}, r"'mass'.*row 1 is '\$3750'"),
    "infinity": (changed("39.5", "inf"), {}, "bill has no finite value in row 2"),
    "row of units": (changed("year\n", "year\n,mm,,g,\n"), {}, "row 1 is 'mm'"),
    "header twice": (csv() + csv(), {}, "row 345 is 'bill'"),
    "capitals": (changed("female", "Male"), {}, r"'sex' has the categories \['male', 'Male'\]"),
    "full stop": (changed("female", "male."), {}, "'male.'.*Spell each in one way"),
    "a mark for a gap": (csv(BIRDS.fillna({"sex": "?"})), {}, r"\['\?'\].*na_values"),
    "name twice": (changed("year", "bill"), {}, "Two columns"),
    "name twice, but for a space": (changed("year", "bill "), {}, "same name"),
    "few rows": (csv(BIRDS[:3]), {}, "3 complete rows are too few"),
    "no rows": (csv(BIRDS[:0]), {}, "Every entry of 'species' is missing"),
    "empty column": (csv(BIRDS.assign(bill=np.nan)), {}, "Every entry of 'bill' is missing"),
}


@pytest.mark.parametrize("name", MISREAD)
def test_a_misread_file_ends_in_an_error_that_names_the_cause(run, name):
    contents, options, cause = MISREAD[name]
    with pytest.raises(ValueError, match=f"(?s){cause}"):
        run(contents, options)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("mass ~ bil", "bil.*Compare the formula"),
        ("sex ~ bill", "must be one column of numbers"),
        ("mass ~ C(bill)", "too many categories"),
        ("mass ~ log(bill - 40)", "no finite value in row 1"),
        ("mass + bill", "needs a ~"),
        ("mass ~ bill + bill**2", r"lose its power.*I\(a\*\*2\)"),
        ("mass ~ log(bill)^2", "lose its power"),
        ("mass ~ bill | sex", r"Add a group g as \+ C"),
        ("mass ~ bill (mm)", "backticks"),
    ],
)
def test_a_mistake_in_the_formula_is_named(run, formula, cause):
    with pytest.raises(ValueError, match=f"(?s){cause}"):
        run(csv(BIRDS[:100]), {}, formula)


@pytest.mark.parametrize(
    ("contents", "options", "formula"),
    [
        (
            "x;y\n1;2\n2;4\n3;6,1\n-200;5\n4;8",
            {"sep": ";", "decimal": ",", "na_values": {-200}},
            "",
        ),
        ("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(9)), {"nrows": 5}, ""),
        ('"my x" "my y"\n1 2\n2  5\n3 5\n4   9\n', {"sep": r"\s+"}, "`my y` ~ `my x`"),
        ("x,y\n1,3.751\n2,4.125\n3,5\n4,6.912\n", {}, ""),
        ("Sepal.Width,C\n1,3\n2,4\n3,4\n4,7\n", {}, "C ~ ."),
    ],
)
def test_options_mean_what_they_mean_in_pandas(run, contents, options, formula):
    names = run(contents, options, formula or "y ~ x")
    x, y = pd.read_csv(names["path"], **options).dropna().to_numpy().T
    assert len(names["y"]) == len(y)
    assert np.allclose(names["first"].coef, np.polyfit(x, y, 1)[::-1])


FALLING = "x,y\n1,12\n2,11\n3,9\n4,8\n10,40\n"
DATES = {"parse_dates": ["x"], "date_format": "%d/%m/%y"}


@pytest.mark.filterwarnings("ignore:Falling back")
@pytest.mark.parametrize(
    ("contents", "options", "words"),
    [
        (FALLING + "\n", {"skipfooter": 1}, r"Row 5 \(x = 10, y = 40\).*Without it:.* x -1.4"),
        ("x,y\n1,-12\n2,-11\n3,-9\n4,-8\n10,-40\n", {}, "Row 5 .*Without it:.* x 1.4"),
        ("x,y,z\n1,12\n2,11\n3,9\n4,8\n10,40\n,,Note\n", {}, "Dropped.*Row 5 .* x -1.4"),
        ("x,y\n01/01/67,1\n01/01/68,3\n01/01/69,2\n01/01/70,5\n", DATES, "from 1969-01.* to 2068"),
        ('x,y,who\n1,2,Al\n2,3,"\n3,5,"\n4,4,Bo\n5,7,Cy\n', {}, "4 rows.*Row 2 spans lines"),
        ("x,y\n1,2\n-200,3\n2,5\n-200,4\n3,7\n5,9\n", {}, "x: -200 comes 2 times"),
        (
            "x,y\n" + "".join(f"{x},{i % 4}\n" for i, x in enumerate([*range(9), 98, 98, 99, 99])),
            {},
            "x: 99 comes 2 times.*x: 98 comes 2 times",
        ),
        ("x,y\n1,9999\n2,3\n3,5\n4,4\n5,9999\n6,9\n", {}, "y: 9999 comes 2 times"),
    ],
)
def test_what_can_only_be_suspected_is_named(run, contents, options, words):
    assert re.search(words, run(contents, options, "y ~ x")["printed"])


def test_categories_that_only_look_alike_can_be_kept(run):
    first = run("x,y\nAa,1\naa,3\nAa,2\naa,6\n", {}, "y ~ C(x)")["first"]
    assert np.allclose(first.coef, [1.5, 3])


def test_dates_left_as_text_stop_the_fit(run):
    with pytest.raises(ValueError, match="'01/01/67'.*parse_dates"):
        run("x,y\n01/01/67,1\n01/01/68,3\n01/01/69,2\n01/01/70,5\n", {}, "y ~ x")


def test_the_entry_that_spoils_a_column_of_dates_is_the_one_named(run):
    with pytest.raises(ValueError, match="row 5 is 'Total'"):
        run("x,y\n01/01/67,1\n01/01/68,3\n01/01/69,2\n01/01/70,5\nTotal,11\n", DATES, "y ~ x")


def test_an_error_of_pandas_gains_a_remedy(run):
    with pytest.raises(ValueError, match="(?s)parse_dates.*check sep"):
        run("x;y\n01/01/67;1\n", DATES, "y ~ x")


def test_a_header_cell_of_two_lines_is_named_as_the_report_shows_it(run):
    names = run('"bill\n(mm)",y\n1,3\n4,5\n9,7\n16,9\n', {}, "y ~ sqrt(`bill (mm)`)")
    assert np.allclose(names["first"].coef, [1, 2])


def test_a_column_cannot_take_the_name_of_the_ones(run):
    with pytest.raises(ValueError, match="'Intercept'. Rename"):
        run(changed("bill", "Intercept"), {}, "mass ~ Intercept")


def test_a_power_of_a_sum_is_its_interactions(run):
    first = run(csv(), {}, "mass ~ (bill + sex)**2")["first"]
    assert first.names == ("intercept", "bill", "sex[T.male]", "bill:sex[T.male]")


def test_a_centred_feature_predicts_with_the_mean_of_the_fitted_rows(run):
    names = run(csv(), {}, "mass ~ center(bill)", upto=LAST_CELL, bill=55)
    expected = smf.ols("mass ~ bill", BIRDS.astype({"mass": float})).fit().params @ [1, 55]
    assert np.allclose(names["model"].predict(names["new_x"]), expected)
    with pytest.raises(ValueError, match="use center"):
        run(csv(), {}, "mass ~ bill + I((bill - bill.mean())**2)", upto=LAST_CELL, bill=55)


def test_models_are_scored_on_the_same_rows(run):
    """The second model cannot predict the only member of a level, whose target is wild."""
    table = pd.DataFrame({"x": range(8), "g": list("aaabbbbz"), "y": [0, 2, 1, 4, 3, 6, 5, 90]})
    printed = run(csv(table), {}, "y ~ x", "y ~ x + g", upto=LAST_CELL)["printed"]
    misses = smf.ols("y ~ x", table).fit().get_influence().resid_press[:7]
    assert f"counts: 1 y ~ x held-out error in y {np.sqrt(np.mean(misses**2)):.4g} " in printed


def test_the_layout_of_auto_mpg(run):
    """No header, runs of spaces, question marks, and a quoted name after a tab."""
    rng = np.random.default_rng(0)
    cars = pd.DataFrame(
        {"power": rng.integers(46, 230, 60), "origin": rng.integers(1, 4, 60)}, dtype=float
    )
    cars["mpg"] = (40 - cars.power / 8 + cars.origin**2 / 4 + rng.normal(size=60)).round(1)
    cars.loc[7, "power"] = np.nan
    lines = [
        f'{c.mpg}   {c.power:<9}  {c.origin:.0f}\t"car no. {c.Index}"' for c in cars.itertuples()
    ]
    contents = "\n".join(lines).replace("nan", "?")
    options = {"sep": r"\s+", "names": ["mpg", "power", "origin", "name"]}
    formula = "np.log(mpg) ~ C(origin) + power + I(power**2)"
    with pytest.raises(ValueError, match=r"'power'.*row 8 is '\?'.*na_values"):
        run(contents, options, formula)
    first = run(contents, options | {"na_values": "?"}, formula)["first"]
    assert np.allclose(first.coef, smf.ols(formula, cars).fit().params)


def test_a_point_of_leverage_one_is_named_and_counts_as_reached(run):
    """The design of Anscombe's fourth set."""
    contents = "x,y\n" + "".join(f"8,{5 + i / 3}\n" for i in range(10)) + "19,12.5\n"
    printed = run(contents, {}, "y ~ x", upto=LAST_CELL, x=12)["printed"]
    assert "Row 11 (x = 19, y = 12.5) has leverage 1.00. No other row can check it." in printed
    assert "within their reach" in printed


def test_revisions_and_the_new_row_agree_with_statsmodels(run):
    table = BIRDS.dropna().assign(day=lambda t: t["year"].astype(str) + "-03-02")
    formulas = ["mass ~ bill", "mass ~ bill * species + day"]
    options = {"parse_dates": ["day"], "date_format": "%Y-%d-%m"}
    names = run(csv(table), options, *formulas, upto=LAST_CELL, species="Gentoo", day="2030-02-03")
    table = table.assign(day=table["year"].map({2007: 0, 2008: 365, 2009: 731}))
    small, large = (smf.ols(f, table.astype({"mass": float})).fit() for f in formulas)
    row = pd.DataFrame({"bill": [table["bill"].median()], "species": ["Gentoo"], "day": [8401]})
    assert np.allclose(names["model"].predict(names["new_x"]), large.predict(row))
    error = np.sqrt(np.mean(large.get_influence().resid_press ** 2))
    p = large.compare_f_test(small)[1]
    assert f"mass {error:.4g}; F test against the last, p = {p:.1g}" in names["printed"]
    assert "an extrapolation" in names["printed"]

    fits = [names["fit_formula"](f"mass ~ {f}", names["clean"]) for f in ("bill", "species")]
    assert np.isnan(names["f_test"](*fits))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"species": "Emperor"}, "Emperor"),
        ({"sex": 1}, "level or type unknown"),
        ({"bil": 40}, "new_row has .'bil'."),
        ({"bill": np.inf}, "no finite value"),
    ],
)
def test_a_new_row_that_the_fit_cannot_know_is_refused(run, row, cause):
    with pytest.raises(ValueError, match=cause):
        run(csv(), upto=LAST_CELL, **row)


LONGLEY = ob.datasets.longley()
OTHER_DATA = {
    "collinear": (LONGLEY, "TOTEMP ~ " + " + ".join(LONGLEY.columns[1:])),
    "true or false": (BIRDS.assign(late=BIRDS["year"] > 2008), "mass ~ late"),
    "only categories": (BIRDS, "bill ~ 0 + C(year) + sex"),
    "exact": (pd.DataFrame({"x": [0, 1, 2, 3], "y": [1, 3, 5, 7]}), "y ~ x"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", OTHER_DATA)
def test_the_whole_chapter_runs_on_other_data(run, name):
    table, formula = OTHER_DATA[name]
    names = run(csv(table), {}, formula, upto=len(CELLS))
    expected = smf.ols(formula, pd.read_csv(names["path"])).fit()
    assert np.allclose(names["model"].fitted, expected.fittedvalues, rtol=1e-8)


def test_the_whole_chapter_runs_on_dependent_columns_and_says_so(run):
    table = BIRDS.assign(twice=2 * BIRDS["bill"], constant=7)
    with pytest.warns(Warning) as caught:
        names = run(csv(table), {}, FORMULA + " + twice + constant", upto=len(CELLS))
    assert any(w.category is ob.RankWarning and "'twice'" in str(w.message) for w in caught)
    assert np.allclose(names["model"].fitted, EXPECTED.fittedvalues)
