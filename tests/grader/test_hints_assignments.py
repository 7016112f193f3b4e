"""The assignments keep their promises: points, rubrics, and what the text says of the data."""

import ast
import re

import numpy as np
import pytest
from hint_runner import BY_NAME, CODE, NAMES, QUESTIONS, cells, marks, set_up

import olsbook as ob
from olsbook.classroom import checks

JUDGES = {"check", "compare", "require", "satisfies"}


def samples(assignment, data):
    set_up(assignment)
    return [checks.draw(data, f"s{number:04}") for number in range(100)]


def solve(features, y):
    return np.linalg.lstsq(ob.design_matrix(features), y)[0]


def test_there_are_at_least_64_checks_and_each_question_has_both_kinds():
    def count(source):
        calls = [node.func for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
        return sum(getattr(call, "attr", None) in JUDGES for call in calls)

    assert sum(count(question.check) for question in QUESTIONS) >= 64
    assert all(0 < count(question.visible) < count(question.check) for question in QUESTIONS)


@pytest.mark.parametrize("question", CODE, ids=str)
def test_no_example_confuses_a_slip_with_another_or_with_the_right_answer(question, monkeypatch):
    examples = []
    monkeypatch.setattr(checks.Function, "check", lambda *_, **example: examples.append(example))
    question.hint(question.answered(), hidden=False)
    assert examples
    for example in examples:
        gives, slips = example["gives"], example.get("slips", {})
        right = gives[0] if isinstance(gives, tuple) else gives
        for words, value in slips.items():
            with pytest.raises(checks.CheckFailed, match=re.escape(words)):
                checks.compare(value, right, slips=slips)


@pytest.mark.parametrize("question", CODE, ids=str)
def test_the_visible_examples_vary_the_width_if_the_hidden_ones_do(question, monkeypatch):
    def widths(hidden):
        """Of the first matrix, else of the last vector; vectors of observations have none."""
        seen = set()

        def note(_, *arguments, **example):
            shapes = [np.shape(argument) for argument in arguments if np.ndim(argument)]
            seen.add(next((shape[1:] for shape in shapes if len(shape) == 2), shapes[-1]))

        monkeypatch.setattr(checks.Function, "check", note)
        question.hint(question.answered(), hidden)
        return seen

    if question.name not in ("r_squared", "rms_error", "leftover") and len(widths(True)) > 1:
        assert len(widths(False)) > 1


@pytest.mark.parametrize("student", ["s0001", "s0002", "s0003"])
@pytest.mark.parametrize("error", [-1, -0.5, 1])
def test_only_the_smallest_whole_number_of_steps_passes(student, error):
    question = BY_NAME["steps_needed"]
    variables = question.answered(student=student)
    assert question.hint(variables) is None
    variables["steps_needed"] += error
    assert question.hint(variables, hidden=False)


def test_a_shortcut_in_the_plane_is_not_charged_again_for_the_leftovers():
    plane, leftover = BY_NAME["fit_plane"], BY_NAME["leftover"]
    variables = plane.answered("return np.linalg.lstsq(ob.design_matrix(x), y)[0]")
    exec("def leftover(v, u): return v - ob.design_matrix(u) @ fit_plane(u, v)", variables)
    assert "lstsq" in plane.hint(variables)
    assert leftover.hint(variables) is None


@pytest.mark.parametrize("name", NAMES)
def test_headings_and_rubric_state_the_points_that_the_cells_carry(name):
    text = "\n".join(cell.source for cell in cells(name) if cell.cell_type == "markdown")
    stated = re.findall(r"^## Question (\d+): .* \((\w+), (\d) points?\)$", text, re.M)
    graded = [marks(cell) for cell in cells(name) if marks(cell).get("grade")]
    for (number, kind, points), cell in zip(stated, graded, strict=True):
        assert cell["grade_id"].startswith(f"q{number}-")
        assert (cell["points"], cell["solution"]) == (int(points), kind == "written")
    assert {kind for _, kind, _ in stated} == {"code", "numeric", "written"}
    automatic = sum(cell["points"] for cell in graded if not cell["solution"])
    written = sum(map(int, re.findall(r"^\| \(\w\).* \| (\d) \|$", text, re.M)))
    assert written == graded[-1]["points"]
    assert f"{automatic} automatic, and {written} for the written question" in text


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_starts_with_the_id_and_holds_only_plain_markdown_and_text(name):
    code = [cell for cell in cells(name) if cell.cell_type == "code"]
    assert marks(code[0])["grade_id"] == "student-id"
    assert code[0].source == 'STUDENT_ID = "your-id-here"'
    assert all(cell.execution_count for cell in code)
    kinds = {kind for cell in code for output in cell.outputs for kind in output.get("data", {})}
    assert kinds <= {"text/plain"}
    assert not any(re.search(r"(```|:::)\{|\{\w+\}`", cell.source) for cell in cells(name))


def test_the_slope_does_nearly_all_the_moving_in_the_first_step_on_the_tea():
    for t, y in samples("derivatives", "tea"):
        g = ob.gradient(ob.design_matrix(t), y, [90, -1.5])
        assert abs(g[1]) > 5 * abs(g[0])


def test_the_capped_tariff_fits_worse_and_leaves_residuals_that_do_not_add_to_zero():
    for trips, fares in samples("normal-equations", "receipts"):
        capped = fares - 2 - trips @ np.linalg.lstsq(trips, fares - 2)[0]
        free = fares - ob.design_matrix(trips) @ solve(trips, fares)
        assert capped @ capped > free @ free
        assert abs(capped.sum()) > 0.1 > 1e-9 > abs(free.sum())


def test_the_agents_run_looks_flat_is_unfinished_and_diverges_at_twenty_times_the_rate():
    spectra = []
    for area, rent in samples("gradient-descent", "flats"):
        X = ob.design_matrix(area)
        run = ob.gradient_descent(X, rent, 0.0001, steps=250)
        assert run.losses[50] - run.losses[-1] < 0.01 * run.losses[0]
        small = area < 5
        assert (X[small] @ run.theta < X[small] @ solve(area, rent)).all()
        assert ob.max_learning_rate(X) < 0.002
        Z = ob.design_matrix((area - area.mean()) / area.std())
        assert ob.gradient_descent(Z, rent, steps=1).status == "converged"
        spectra.append(np.linalg.eigvalsh(X.T @ X))
    assert np.median(spectra, axis=0) == pytest.approx([4, 2500], rel=0.1)


def test_rounding_gives_the_kiosk_a_tiny_third_singular_value_that_magnifies_noise():
    third, terms = [], []
    for exact, rounded, sales in samples("pseudoinverse", "kiosk"):
        assert np.abs(exact - rounded).max() <= 0.05
        assert np.linalg.matrix_rank(exact) == 2
        U, s, Vt = np.linalg.svd(rounded, full_matrices=False)
        assert abs(Vt[2] @ [32, 1.8, -1]) > 0.999 * np.linalg.norm([32, 1.8, -1])
        third.append(s[2])
        terms.append(abs(U[:, 2] @ sales) / s[2])
    assert np.median(third) == pytest.approx(0.004, rel=0.1)
    assert 1000 < np.median(terms) < 10_000


def test_the_depth_coefficient_goes_from_negative_through_small_to_positive():
    slopes, errors = [], []
    for x, mass, species in samples("plane", "penguins"):
        features = np.column_stack([x[:, ::-1], species == "Chinstrap", species == "Gentoo"])
        slopes.append([solve(features[:, :k], mass)[1] for k in (1, 2, 4)])
        e = ob.design_matrix(features[140:]) @ solve(features[:140], mass[:140]) - mass[140:]
        errors.append(np.sqrt(np.mean(e**2)))
    alone, with_flipper, with_species = np.transpose(slopes)
    assert alone.max() < -100 < with_flipper.min() < with_flipper.max() < 100 < with_species.min()
    assert np.median([alone, with_species, errors], axis=1) == pytest.approx([-190, 180, 330], 0.05)
