"""Figures for the chapter on fitting your own data."""

from typing import Any

import numpy as np

import olsbook as ob
from olsbook import Vector
from olsbook.figures import (
    Axis,
    BookFigure,
    Explorer,
    Frame,
    Panel,
    Slider,
    arrows,
    draw,
    explore,
    line,
    number,
    padded,
    points,
    straight_line,
    text,
)

MASS = Axis("body mass (g)", 2400, 6600)


def two_readings(misread: Any, right: Any) -> BookFigure:
    """The columns "bill" and "mass" of two tables, each with its least squares line."""
    plots = []
    for title, table in [("As pandas read it", misread), ("As it was measured", right)]:
        panel = Panel(Axis("bill (mm)", *padded(table["bill"])), MASS, title=title)
        theta = ob.fit(table["bill"], table["mass"]).coef
        label = f"slope {number(theta[1], '.0f')} g per mm"
        dots = points(table["bill"], table["mass"], size=4, opacity=0.6)
        fit = straight_line(theta, panel.x.limits, dash=table is misread, label=label)
        plots.append((panel, [dots, fit]))
    return draw(
        "In the misread table the bills take only the values 0 to 9, and the line is almost "
        "level. In the true one they run from 32 to 60, and the line rises steeply.",
        *plots,
    )


def trap(flipper: Vector, species: Any, mass: Vector, shortest: Vector) -> Explorer:
    """Every minimiser of a model with an intercept, a slope and a dummy for each species."""
    names = sorted(set(species))
    slope, heights = shortest[1], shortest[0] + shortest[2:]
    cloud = Panel(Axis("flipper − 200 (mm)", -31, 34), MASS)
    ticks = dict(zip([0.0, 1.0, 2.0], names, strict=True))
    steps = Panel(Axis("species", -0.6, 2.6, ticks=ticks), Axis("mass at 200 mm (g)", 2900, 4700))
    looks = [("data", "dot"), ("path", "cross"), ("other", "ring")]
    birds, fits, levels = [], [], []
    for j, (name, (color, shape)) in enumerate(zip(names, looks, strict=True)):
        mine = np.asarray(species == name)
        ends = np.array(padded(flipper[mine]))
        look: dict[str, Any] = {"color": color, "shape": shape, "size": 4, "opacity": 0.6}
        birds.append(points(flipper[mine], mass[mine], label=name, **look))
        fits.append(line(ends, heights[j] + slope * ends, color=color, size=3))
        levels.append(line([j - 0.3, j + 0.3], heights[j], color=color, size=3))

    def frame(intercept: float) -> Frame:
        offsets = [number(height - intercept, ".0f") for height in heights]
        moved = [j for j in range(3) if abs(heights[j] - intercept) > 40]
        return Frame(
            f"The dummies have the coefficients {', '.join(offsets[:2])} and {offsets[2]}. "
            f"The slope is still {slope:.1f}, and no prediction has changed.",
            [
                *birds,
                *fits,
                straight_line(np.array([intercept, slope]), cloud.x.limits, dash=True),
            ],
            [
                *levels,
                line(steps.x.limits, intercept, dash=True, label="intercept", drag="intercept"),
                *(arrows([j, intercept], [j, heights[j]], color="fit") for j in moved),
                *(
                    text(offsets[j], j, h, at="above" if h >= intercept else "below")
                    for j, h in enumerate(heights)
                ),
            ],
        )

    jumps = {f"Drop {name}": {"intercept": h} for name, h in zip(names, heights, strict=True)}
    return explore(
        frame,
        {"intercept": Slider("Intercept θ₀", np.arange(3000, 4601, 50), 3500, show=".0f")},
        [cloud, steps],
        alt="Three parallel lines, one for each species, stay where they are while a dashed line "
        "for the intercept moves. Arrows from it to each species show the dummies' coefficients.",
        jumps=jumps | {"Shortest": {"intercept": shortest[0]}},
    )


def groups(species: Any, sex: Any, residuals: Vector) -> BookFigure:
    """The residuals of each species and sex, with their means."""
    names = sorted(set(species))
    across = Axis("species", -0.5, 2.5, ticks=dict(zip([0.0, 1.0, 2.0], names, strict=True)))
    place = np.array([names.index(name) for name in species]) + np.where(sex == "male", 0.2, -0.2)
    jitter = np.random.default_rng(0).uniform(-0.1, 0.1, len(place))
    marks = [line(across.limits, 0, color="guide", size=1)]
    for name, color, shape in [("female", "data", "dot"), ("male", "path", "cross")]:
        mine = np.asarray(sex == name)
        look: dict[str, Any] = {"color": color, "shape": shape, "size": 4, "opacity": 0.7}
        marks.append(points((place + jitter)[mine], residuals[mine], label=name, **look))
    centres = np.unique(place)[:, None]
    means = [[residuals[place == centre].mean()] for centre in centres]
    marks.append(line(centres + [-0.15, 0.15], means, size=3, label="mean"))
    return draw(
        "The mean residuals of Adelies and Gentoos are near zero. Female Chinstraps lie above "
        "zero, and male Chinstraps below it.",
        (Panel(across, Axis("residual (g)", -950, 950)), marks),
    )


def funnel(plain: ob.Fit, logs: ob.Fit) -> BookFigure:
    """Residuals against fitted values, without and with logarithms."""
    plots = []
    for title, model in [("In francs", plain), ("In logarithms", logs)]:
        across = Axis("fitted value", *padded(model.fitted))
        up = Axis("residual", *padded(np.append(model.residuals, -model.residuals)))
        dots = points(model.fitted, model.residuals, size=4, opacity=0.6)
        zero = line(across.limits, 0, color="guide", size=1)
        plots.append((Panel(across, up, title=title), [zero, dots]))
    return draw("In francs the residuals fan out. In logarithms they form a band.", *plots)
