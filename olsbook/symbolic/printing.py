"""Write a formula as NumPy code or as LaTeX."""

import re
from collections.abc import Callable
from fractions import Fraction

from olsbook.symbolic.algebra import ONE, Exponent, Formula, apply, chain, column_and_row, length

GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
SHORT = {"lam": "lambda", "lambda_": "lambda", "Lam": "Lambda", "eps": "epsilon", "np.pi": "pi"}
# Each operation as code and as LaTeX. Any other is written name(argument).
FORMS = {
    "size": ("{n.code}", "{n.letter}"),
    "ones": ("ones({n.code})", r"\mathbf{{1}}"),
    "eye": ("eye({n.code})", "I"),
    "T": ("{atom}.T", r"{atom}^\top"),
    "inv": ("inv({u})", "{atom}^{{-1}}"),
    "norm": ("norm({u})", r"\|{u}\|"),
    "abs": ("abs({u})", "|{u}|"),
    "step": ("heaviside({u}, 0)", "[{u} > 0]"),
    "trace": ("trace({u})", r"\operatorname{{tr}}({u})"),
    "diagonal": ("diag({u})", r"\operatorname{{diag}}({u})"),
    "log": ("log({u})", r"\ln({u})"),
    "rows": ("{f}({u}, axis=1)", r"\operatorname{{{f}}}_{{\text{{rows}}}}({u})"),
    "upright": ("{atom}[:, None]", ""),
    "d": ("", r"\mathrm{{d}}{atom}"),
}
Writer = Callable[[Formula], str]


def _remembered(write: Writer) -> Writer:
    """Keep the text on the formula itself, since an equal one may order its terms otherwise."""
    key = write.__name__
    return lambda u: str(vars(u).get(key) or vars(u).setdefault(key, write(u)))


def _form(u: Formula, write: Writer) -> str:
    words, arg = u.op.split(), u.args[0] if u.args else None  # as in "softmax rows"
    form = FORMS.get(words[-1], ("{f}({u})", r"\operatorname{{{f}}}({u})"))[write is latex]
    inside, atom = (write(arg), _atom(arg, write)) if arg else ("", "")
    return form.format(f=words[0], u=inside, atom=atom, n=(arg or u).shape[0])


def _atom(u: Formula, write: Writer) -> str:
    """In brackets, unless a power or a transpose can follow it as it is."""
    text = write(u)
    if write is latex:
        is_loose = u.op in ("add", "mul", "chain", "power", "T", "inv", "d") and not text.isdigit()
    else:
        outside, removed = text, 1
        while removed:
            outside, removed = re.subn(r"\([^()]*\)|\[[^][]*\]", "", outside)
        is_loose = not re.fullmatch(r"[\w.]+", outside)
    return f"({text})" if is_loose else text


def _sum(terms: list[Formula], write: Writer) -> str:
    first = next((term for term in terms if term.coef > 0), terms[0])
    rest = (term for term in terms if term is not first)
    signed = (f"- {write(-t)}" if t.coef < 0 else f"+ {write(t)}" for t in rest)
    return " ".join([write(first), *signed])


def _decimal(value: Exponent) -> str | None:
    text = str(value) if value == int(value) else repr(float(value))
    return text if Fraction(text) == value else None


def _fraction(u: Formula, power: Callable[[Formula, Exponent], str]) -> list[list[str]]:
    """The factors above and below the line, without the sign."""
    coef = abs(Fraction(u.coef))
    decimal = coef.denominator > 4 and _decimal(coef)
    above, below = (decimal, 1) if decimal else coef.as_integer_ratio()
    return [
        [str(n)] * (str(n) != "1")
        + [power(base, sign * p) for base, p in u.factors if sign * p > 0]
        for n, sign in [(above, 1), (below, -1)]
    ]


def _broadcast(arrays: list[Formula]) -> list[Formula]:
    """Leave the repeating of a number, row or column to NumPy, if another array sets the shape."""

    def thin(u: Formula) -> Formula:
        scale, array = u.parts
        column, row = column_and_row(array) or (array, array)
        if array.is_ones or column.is_ones:
            return scale if array.is_ones else scale * row
        return scale * Formula("upright", (column,), u.shape) if row.is_ones else u

    thinned = [thin(u) for u in arrays]
    has_shape = any(a is b and not a.is_scalar for a, b in zip(arrays, thinned, strict=True))
    return thinned if has_shape else arrays


def _summed(u: Formula) -> Formula | None:
    """The array whose entries u adds up, if u is 1ᵀa or 1ᵀA1."""
    if u.op != "chain" or not u.is_scalar or not (u.args[0].is_ones or u.args[-1].is_ones):
        return None
    entries = chain(u.args[u.args[0].is_ones : len(u.args) - u.args[-1].is_ones])
    return entries.T if entries.shape[0] == ONE else entries


def _product_code(u: Formula) -> str:
    if not u.coef:
        sizes = ", ".join(size.code for size in u.shape if size != ONE)
        return f"zeros(({sizes}))" if u.is_matrix else f"zeros({sizes})" if sizes else "0"
    for base, p in u.factors:
        if p == 1 and (entries := _summed(base)):
            count = length(entries.shape[0]) * length(entries.shape[1])
            if all((size, -q) in u.factors for size, q in count.factors):
                return code(u / base * count * apply("mean", entries, base.shape))
    arrays = [(base, p) for base, p in u.factors if not base.is_scalar and p > 0]
    thin = dict(zip(u.args, _broadcast(list(u.args)), strict=True))

    def power(base: Formula, p: Exponent) -> str:
        if p == 1 and arrays == [(base, 1)] and base.op == "chain" and (base, p) in u.factors:
            return code(thin[base])
        # NumPy cannot negate True and False, so a comparison only ever follows a float.
        if base.op == "step" and (base, p) in arrays[1:] and arrays[0][0].op != "step" and p == 1:
            return f"({code(base.args[0])} > 0)"
        if p == Fraction(1, 2):
            return f"sqrt({code(thin[base])})"
        return _atom(thin[base], code) + ("" if p == 1 else f"**{_decimal(p) or f'({p})'}")

    above, below = (" * ".join(part) for part in _fraction(u, power))
    below = f"({below})" if " * " in below else below
    return "-" * (u.coef < 0) + (above or "1") + (f" / {below}" if below else "")


def _chain_code(u: Formula) -> str:
    if entries := _summed(u):
        return f"sum({code(entries)})"
    if pair := column_and_row(u):
        return f"outer({code(pair[0])}, {code(pair[1])})"
    links = list((u.T if u.shape[0] == ONE != u.shape[1] else u).args)
    if links[-1].is_ones:
        *links, last, _ = links
        summed_up = f"{code(last.T)}, axis=0" if last.op == "T" else f"{code(last)}, axis=1"
        return " @ ".join([*(_atom(link, code) for link in links), f"sum({summed_up})"])
    return " @ ".join(_atom(link, code) for link in links)


@_remembered
def code(u: Formula) -> str:
    """NumPy code, in which a row and a column are both of shape (n,)."""
    if u.op == "add":
        return _sum(_broadcast(list(u.args)), code)
    if u.op in ("mul", "chain"):
        return _product_code(u) if u.op == "mul" else _chain_code(u)
    if u.op == "power":
        return "**".join(_atom(arg, code) for arg in u.args)
    return u.name or (code(u.T) if u.op == "T" and not u.is_matrix else _form(u, code))


def symbol(name: str) -> str:
    """A name as LaTeX: theta_0 is θ₀, and W1 is W₁."""
    match = None if name in SHORT else re.fullmatch(r"([^\W\d_]+)(?:_|(?=\d))([^\W_]+)", name)
    if match:
        return f"{symbol(match[1])}_{{{match[2] if match[2].isdigit() else symbol(match[2])}}}"
    name = SHORT.get(name, name).replace("_", r"\_")
    return f"\\{name}" if name in GREEK.split() else rf"\mathit{{{name}}}" if name[1:] else name


def _product_latex(u: Formula) -> str:
    def power(base: Formula, p: Exponent) -> str:
        if p == Fraction(1, 2):
            return rf"\sqrt{{{latex(base)}}}"
        if p != 1:
            return _atom(base, latex) + (f"^{{{p}}}" if base.is_scalar else rf"^{{\odot {p}}}")
        if base.op == "chain":
            is_d = base.is_scalar and "d" in (link.op for link in base.args)
            is_bare = is_d or len(u.args) == 1 or base == u.parts[1]
            return latex(base) if is_bare else f"({latex(base)})"
        return f"({latex(base)})" if base.op == "add" else latex(base)

    scale, array = u.parts
    (above, below), (times, over) = _fraction(scale, power), _fraction(array, power)
    last = [above.pop()] if below and scale.args and "d" in _last(scale) else []
    front = r" \, ".join(above)
    front = rf"\frac{{{front or 1}}}{{{' '.join(below)}}}" if below else front
    entries = r" \oslash ".join([r" \odot ".join(times) or r"\mathbf{1}", *over])
    entries = f"({entries})" if front and len(times + over) > 1 else entries
    pieces = [front, *last, "" if u.is_scalar else entries]
    return "-" * (u.coef < 0) + (r" \, ".join(filter(None, pieces)) or "1")


def _last(u: Formula) -> list[str]:
    """The operations that a formula ends with, from the outside in."""
    return [u.op, *(_last(u.args[-1]) if u.args else [])]


@_remembered
def latex(u: Formula) -> str:
    """LaTeX in the book's notation, with ⊙ and ⊘ for entry by entry."""
    if u.op == "add":
        return _sum(list(u.args), latex)
    if u.op == "mul":
        return _product_latex(u) if u.coef else "0"
    if u.op == "chain":
        forms = {"add": "({})", "mul": "({})", "power": "({})", "d": r"\, {}"}
        return " ".join(forms.get(a.op, "{}").format(latex(a)) for a in u.args)
    if u.op == "power":
        base, exponent = u.args
        return _atom(base, latex) + ("^{" if u.is_scalar else r"^{\odot ") + latex(exponent) + "}"
    return symbol(u.name) if u.name else _form(u, latex)
