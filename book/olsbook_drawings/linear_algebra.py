"""Figures for the page on linear algebra."""

import numpy as np
from numpy.typing import ArrayLike

from olsbook import Matrix, Vector
from olsbook.figures import (
    Axis,
    BookFigure,
    Explorer,
    Frame,
    Mark,
    Panel,
    Slider,
    area,
    arrows,
    draw,
    explore,
    line,
    number,
    optimum,
    padded,
    points,
    segments,
    text,
)

ORIGIN = np.zeros(2)
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
# No turn makes an F look like its mirror image, so it shows when a matrix reflects.
LETTER = np.column_stack([[2, 4, 4, 7, 7, 4, 4, 8, 8, 2], [1, 1, 4, 4, 6, 6, 7, 7, 9, 9]]) / 10
PAIR_COLORS = ("residual", "other")


def unit(degrees: ArrayLike) -> Matrix:
    """The vector of length 1 at this angle from the first axis, or a column for each angle."""
    radians = np.radians(degrees)
    return np.array([np.cos(radians), np.sin(radians)])


CIRCLE = unit(np.linspace(0, 360, 97))


def entries(v: Vector, spec: str = ".2f") -> str:
    """A vector as a read-out writes it."""
    return f"({', '.join(number(entry, spec) for entry in v)})"


def named(name: str, tip: Vector, color: str, gap: float, drag: tuple[str, ...] = ()) -> list[Mark]:
    """An arrow from the origin, with its name just beyond its tip."""
    beyond = tip * (1 + gap / (np.linalg.norm(tip) or 1))
    return [arrows(ORIGIN, tip, color, size=2.5, drag=drag), text(name, *beyond)]


def _plane(reach: float, title: str = "") -> Panel:
    first, second = (Axis(f"{place} entry", -reach, reach) for place in ("first", "second"))
    return Panel(first, second, equal=True, title=title)


def _grid(M: Matrix) -> Mark:
    """Where M sends the lines of squared paper."""
    k: Vector = np.arange(-12.0, 13)
    bottom = np.column_stack([k, np.full_like(k, -12)])
    starts, ends = (np.vstack([p, p[:, ::-1]]) @ M.T for p in (bottom, bottom * [1, -1]))
    return segments(starts, ends, "guide", size=0.8, opacity=0.7)


def _angle(v: Vector) -> float:
    return float(np.degrees(np.arctan2(v[1], v[0])))


def _between(v: Vector, w: Vector) -> float:
    return abs((_angle(w) - _angle(v) + 180) % 360 - 180)


def dial(special: list[float], default: float, step: int = 5) -> Slider:
    """A slider for a full turn, which stops exactly at these angles and their opposites."""
    exact = [angle + half for angle in special for half in (0, 180)]
    others = [a for a in range(0, 360, step) if all(abs(a - b) > step / 2 for b in exact)]
    return Slider("Angle of v", [*exact, *others], default, show=lambda a: f"{a:.0f}°")


def _eigen_angles(M: Matrix) -> list[float]:
    """The directions of the real eigenvectors, below 180°, with the largest eigenvalue first."""
    values, vectors = np.linalg.eig(M)
    real = [i for i in np.argsort(-values.real) if np.isreal(values[i])]
    return [round(_angle(vectors[:, i].real), 10) % 180 for i in real]


def repeated(A: Matrix, *starts: ArrayLike) -> BookFigure:
    """Multiply each start by A again and again."""
    direction = 20 * unit(_eigen_angles(A)[0])
    marks = [segments(-direction, direction, "guide", dash=True)]
    for start, color, shape in zip(starts, ("data", "fit"), ("dot", "ring"), strict=True):
        path = np.array([np.linalg.matrix_power(A, k) @ np.asarray(start) for k in range(6)])
        label = f"from {entries(path[0], 'g')}"
        marks += [
            line(*path.T, color=color, size=1.4),
            points(*path.T, color=color, size=8, shape=shape, label=label),
        ]
    return draw(
        "Two zigzag paths leave the middle of the plane in opposite directions, and both follow "
        "the diagonal.",
        (_plane(12), marks),
    )


def columns() -> Explorer:
    """A matrix whose two columns the reader chooses, and what it does to the plane."""

    def picture(M: Matrix, first: tuple[str, ...] = (), second: tuple[str, ...] = ()) -> list[Mark]:
        return [
            _grid(M),
            area(SQUARE @ M.T, "data", opacity=0.15),
            area(LETTER @ M.T, "data", opacity=0.7),
            *named("1", M[:, 0], "residual", 0.35, first),
            *named("2", M[:, 1], "other", 0.35, second),
        ]

    before = picture(np.eye(2))

    def frame(a: int, c: int, b: int, d: int) -> Frame:
        determinant = a * d - b * c
        if determinant:
            mirror = ", and the F is mirrored" if determinant < 0 else ""
            effect = f"Areas are multiplied by {abs(determinant)}{mirror}."
        else:
            effect = f"The plane is flattened to a {'line' if any((a, b, c, d)) else 'point'}."
        after = picture(np.array([[a, b], [c, d]]), ("a", "c"), ("b", "d"))
        return Frame(f"The determinant is {number(determinant)}. {effect}", before, after)

    labels = ["Column 1, top", "Column 1, bottom", "Column 2, top", "Column 2, bottom"]
    jumps = {
        "Identity": (1, 0, 0, 1),
        "Quarter turn": (0, 1, -1, 0),
        "Stretch": (2, 0, 0, 1),
        "Flatten": (1, 1, 2, 2),
    }
    return explore(
        frame,
        {
            name: Slider(label, range(-2, 3), default)
            for name, label, default in zip("acbd", labels, (1, 2, 1, 0), strict=True)
        },
        [_plane(3, "before"), _plane(3, "after")],
        alt="Squared paper with a letter F in its unit square, beside the slanting grid and the "
        "slanting F that a matrix makes of them.",
        jumps={name: dict(zip("acbd", to, strict=True)) for name, to in jumps.items()},
    )


def combinations() -> Explorer:
    """Reach a target with multiples of two vectors, which may or may not span the plane."""
    p, target = np.array([1, 1]), np.array([4, 1])
    choices = {entries(q, "g"): q for q in np.array([[1, -2], [-1, -1]])}

    def frame(first: float, second: float, choice: str) -> Frame:
        q = choices[choice]
        tip = first * p + second * q
        miss = np.linalg.norm(target - tip)
        verdict = f"It misses the target by {miss:.2f}." if miss else "That is the target."
        return Frame(
            f"c₁p + c₂q = {entries(tip, 'g')}. {verdict}",
            [
                _grid(np.column_stack([p, q])),
                line(*np.array([ORIGIN, first * p, tip]).T, color="ink", size=1.2, dash=True),
                arrows(ORIGIN, p, "residual", size=2.5),
                text("p", *p + np.array([0.3, -0.35])),
                *named("q", q, "other", 0.45),
                optimum(target, "target"),
                points(*tip, color="fit", size=9, label="c₁p + c₂q", drag=("first", "second")),
            ],
        )

    return explore(
        frame,
        {
            "first": Slider("Amount c₁ of p", np.arange(-6, 9) / 2, 2.0),
            "second": Slider("Amount c₂ of q", np.arange(-4, 5) / 2, -1.0),
            "choice": Slider("Vector q", list(choices), next(iter(choices))),
        },
        [_plane(5.5)],
        alt="Two arrows, p and q, span a slanting grid. A dashed path goes along p and then "
        "along q, to a point that you can move towards a target.",
    )


def _turned(M: Matrix, name: str, v: Vector, reach: float) -> tuple[str, list[Mark]]:
    """A sentence and the marks that compare v with Mv."""
    image, across = M @ v, np.array([-v[1], v[0]])
    aside = 0.15 * reach * across * (-1 if across @ image > 1e-9 else 1)  # keeps the names apart
    if abs(across @ image) < 1e-9:
        eigenvalue = number(float(v @ image))
        verdict = f"They line up: v is an eigenvector, with eigenvalue {eigenvalue}."
    else:
        verdict = f"The angle between them is {_between(v, image):.0f}°."
    return f"v = {entries(v)} and {name}v = {entries(image)}. {verdict}", [
        line(*CIRCLE, color="guide", size=1),
        segments(-2 * reach * v, 2 * reach * v, "guide", size=1, dash=True),
        arrows(ORIGIN, image, "fit", size=2.5),
        text(f"{name}v", *(image - aside)),
        arrows(ORIGIN, v, "data", size=3, drag="angle"),
        text("v", *(v + aside)),
    ]


def _eigen_jumps(angles: list[float]) -> dict[str, dict[str, float]]:
    names = ("First eigenvector", "Second eigenvector")
    return {name: {"angle": angle} for name, angle in zip(names, angles, strict=False)}


def turn(A: Matrix) -> Explorer:
    """Turn v until Av lines up with it."""
    angles, reach = _eigen_angles(A), 1.2 * max(float(np.linalg.norm(A, 2)), 1)

    def frame(angle: float) -> Frame:
        return Frame(*_turned(A, "A", unit(angle), reach))

    return explore(
        frame,
        {"angle": dial(angles, 0)},
        [_plane(reach)],
        alt="An arrow v of length 1 that you can turn, a dashed line through it, and the arrow "
        "Av, which crosses that line as v goes round.",
        jumps=_eigen_jumps(angles),
    )


def quotient(B: Matrix) -> Explorer:
    """Turn v for a symmetric matrix, beside the graph of vᵀBv."""
    angles, reach = _eigen_angles(B), 1.2 * max(float(np.linalg.norm(B, 2)), 1)
    heights = np.sum(CIRCLE * (B @ CIRCLE), axis=0)
    curve = line(np.linspace(0, 360, len(heights)), heights, color="fit")
    around = Axis("angle of v", 0, 360, ticks={a: f"{a}°" for a in range(0, 361, 90)})

    def frame(angle: float) -> Frame:
        v = unit(angle)
        words, marks = _turned(B, "B", v, reach)
        return Frame(
            f"{words} vᵀBv = {number(float(v @ B @ v), '.2f')}.",
            [line(*(B @ CIRCLE), color="fit", size=1, opacity=0.6), *marks],
            [curve, points(angle, v @ B @ v, size=10, drag="angle")],
        )

    return explore(
        frame,
        {"angle": dial(angles, 100)},
        [_plane(reach), Panel(around, Axis("vᵀBv", *padded([0, *heights])))],
        alt="As v goes round a circle, Bv goes round an ellipse, and they line up along its two "
        "axes. Beside them, vᵀBv is a wave whose peaks and dips are at the same angles.",
        jumps=_eigen_jumps(angles),
    )


def right_angle(C: Matrix) -> Explorer:
    """Turn a perpendicular pair until C keeps it perpendicular."""
    angles, reach = _eigen_angles(C.T @ C), 1.3 * max(float(np.linalg.norm(C, 2)), 1)

    def frame(angle: float) -> Frame:
        v, w = unit(angle), unit(angle + 90)
        lengths = " and ".join(f"{np.linalg.norm(C @ u):.2f}" for u in (v, w))
        kept = " The right angle survives." if abs((C @ v) @ (C @ w)) < 1e-9 else ""
        return Frame(
            f"Cv and Cw have lengths {lengths}, and the angle between them is "
            f"{_between(C @ v, C @ w):.0f}°.{kept}",
            [
                line(*CIRCLE, color="guide", size=1),
                *named("w", w, "other", 0.17),
                *named("v", v, "residual", 0.17, ("angle",)),
            ],
            [
                line(*(C @ CIRCLE), color="guide", size=1),
                *named("Cw", C @ w, "other", 0.13 * reach),
                *named("Cv", C @ v, "residual", 0.13 * reach),
            ],
        )

    return explore(
        frame,
        {"angle": dial(angles, 15)},
        [_plane(1.4, "before"), _plane(reach, "after")],
        alt="Two perpendicular arrows in a circle, which you can turn together, beside the two "
        "arrows in an ellipse that a matrix makes of them.",
        jumps={"Keep the right angle": {"angle": angles[0]}},
    )


def stages(C: Matrix) -> Explorer:
    """C = USVᵀ as a film in three parts. If C mirrors the plane, the stretch does that too."""
    first = _eigen_angles(C.T @ C)[0]
    V = unit([first, first + 90])
    last = _angle(C @ V[:, 0])
    s = np.diag(unit([last, last + 90]).T @ C @ V)
    reach = 1.3 * max(s[0], 1)
    words = [
        "Nothing has moved yet.",
        f"Vᵀ rotates by {number(-first, '.0f')}°, to lay v₁ and v₂ along the axes.",
        f"S stretches the axes by {number(s[0])} and {number(s[1])}.",
        f"U rotates by {number(last, '.0f')}°. The three moves together are C.",
    ]

    def frame(time: float) -> Frame:
        shares = np.clip(time - np.arange(3), 0, 1)
        before, after = (unit([a, a + 90]) for a in (-first * shares[0], last * shares[2]))
        M = after @ np.diag(1 + shares[1] * (s - 1)) @ before
        marks = [
            line(*(C @ CIRCLE), color="guide", size=1, dash=True, label="where C sends the circle"),
            line(*(M @ CIRCLE), color="data", size=1.5),
            area((LETTER - 0.5) @ M.T, "data", opacity=0.35),
        ]
        for name, tip, color in zip("12", (M @ V).T, PAIR_COLORS, strict=True):
            marks += named(name, tip, color, 0.1 * reach)
        return Frame(words[int(np.ceil(time))], marks)

    moments = {"start": 0, "Vᵀ": 1, "SVᵀ": 2, "USVᵀ": 3}
    clock = Slider("Moves made", np.arange(46) / 15, 3, show=".1f", marks=moments, play=True)
    return explore(
        frame,
        {"time": clock},
        [_plane(reach)],
        alt="A circle with two perpendicular arrows is rotated, stretched along the axes into an "
        "ellipse, and rotated again.",
        jumps={f"After {name}": {"time": time} for name, time in moments.items() if time},
    )
