"""One look for every figure: a colour for each quantity, and the size of a printed picture."""

import os

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLORS = {
    "data": "#0072B2",  # observations
    "fit": "#D55E00",  # the current model, or whatever the controls move
    "residual": "#CC79A7",  # residuals and errors
    "best": "#009E73",  # the optimum, the exact answer or the truth
    "path": "#E69F00",  # iterates of a descent, and gradients
    "other": "#56B4E9",  # one more thing to compare
    "guide": "#8A8F98",  # contours and reference lines
    "ink": "#222832",  # annotations
}
WIDTH = 6.6  # inches: the width of the text in the PDF
DPI = 180
SITE_FLAG = "OLSBOOK_SITE"
SITE_MIME = "application/vnd.olsbook.figure+json"


def building_site() -> bool:
    """Whether this kernel was started by the site's build."""
    return SITE_FLAG in os.environ
