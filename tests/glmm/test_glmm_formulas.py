"""Formulas mean what they mean in R, and anything else is refused in words."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import estimates, messages, saved, simulated
from hypothesis import given, settings
from hypothesis import strategies as st

from whichside.errors import InputError
from whichside.modelling import fit_glmm
from whichside.modelling.glmm.specification.syntax import parse

DATA = simulated()
SMALL = simulated(groups=6, items=6)


# As R 4.2 names and orders them.
@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("f * x", "(Intercept)|fb|fc|x|fb:x|fc:x"),
        ("x:h + h", "(Intercept)|hyes|x:hno|x:hyes"),
        ("0 + x + h + f", "x|hno|hyes|fb|fc"),
        ("h / x", "(Intercept)|hyes|hno:x|hyes:x"),
        ("x %in% h - 1", "x:hno|x:hyes"),
        ("(x + h + item)^2 - x:h", "(Intercept)|x|hyes|item|x:item|hyes:item"),
        ("I(x**2)+scale( item )", "(Intercept)|I(x^2)|scale(item)"),
        ("I(x/2-item*.001)", "(Intercept)|I(x/2 - item * 0.001)"),
        ("log(item+100000)", "(Intercept)|log(item + 1e+05)"),
        ("poly(x,2)", "(Intercept)|poly(x, 2)1|poly(x, 2)2"),
        ("I(x>0&f!='a')", '(Intercept)|I(x > 0 & f != "a")TRUE'),
        ("relevel(f,ref='c')", '(Intercept)|relevel(f, ref = "c")a|relevel(f, ref = "c")b'),
    ],
)
def test_terms_are_named_and_ordered_as_in_r(terms, names):
    assert list(estimates(fit_glmm(f"y ~ {terms} + (1 | g)", DATA))) == names.split("|")


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ("(x + h || g)", [("g", "(Intercept)"), ("g", "x"), ("g", "hno hyes")]),
        ("(1 | item) + (x || g)", [("g", "x"), ("g", "(Intercept)"), ("item", "(Intercept)")]),
        ("(0 + x | site/g/h)", [("h:(g:site)", "x"), ("g:site", "x"), ("site", "x")]),
    ],
)
def test_random_terms_are_expanded_and_ordered_as_in_lme4(bars, expected):
    fit = fit_glmm(f"y ~ x + {bars}", DATA)
    assert [(term.group, " ".join(term.terms)) for term in fit.random] == expected


@pytest.mark.parametrize(
    ("levels", "order"),
    [(["B", "a", "_c"], ["a", "B"]), (["é", "f", "d"], ["é", "f"]), ([10, 9, 100], ["10", "100"])],
)
def test_levels_sort_as_in_r(levels, order):
    data = DATA.assign(k=np.resize(levels, len(DATA)))
    names = list(estimates(fit_glmm("y ~ factor(k) + (1 | g)", data)))
    assert names[1:] == [f"factor(k){level}" for level in order]


def test_a_factor_takes_its_levels_and_their_labels():
    term = 'factor(f, levels = c("c", "a", "b"), labels = c("C", "A", "B"))'
    named = estimates(fit_glmm(f"y ~ {term} + (1 | g)", DATA))
    plain = estimates(fit_glmm("y ~ f + (1 | g)", DATA, baseline={"f": "c"}))
    assert list(named)[1:] == [f"{term}A", f"{term}B"]
    assert list(named.values()) == pytest.approx(list(plain.values()))
    with pytest.raises(InputError, match="3 different labels"):
        fit_glmm('y ~ factor(f, labels = c("A", "A", "B")) + (1 | g)', DATA)


def test_codings_reparameterise_one_model():
    formula = "y ~ f + (1 | g)"
    a, b, c = estimates(fit_glmm("y ~ 0 + f + (1 | g)", DATA)).values()
    mean = (a + b + c) / 3
    for options, expected in [
        ({"baseline": {"f": "C"}}, {"(Intercept)": c, "fa": a - c, "fb": b - c}),
        ({"contrasts": "sum"}, {"(Intercept)": mean, "f1": a - mean, "f2": b - mean}),
        ({"contrasts": "centred"}, {"(Intercept)": mean, "fb": b - a, "fc": c - a}),
    ]:
        assert estimates(fit_glmm(formula, DATA, **options)) == pytest.approx(expected, abs=1e-5)
    ordered = DATA.assign(f=pd.Categorical(DATA["f"], ["c", "unused", "b", "a"]))
    assert list(estimates(fit_glmm(formula, ordered))) == ["(Intercept)", "fb", "fa"]


def test_an_offset_shifts_its_coefficient():
    plain, shifted = (fit_glmm(f"y ~ x{more} + (1 | g)", DATA) for more in ("", " + offset(2 * x)"))
    assert estimates(shifted)["x"] == pytest.approx(estimates(plain)["x"] - 2, abs=1e-5)


def test_scale_uses_rows_that_the_model_drops_as_in_r():
    data = DATA.assign(y=DATA["y"].mask(DATA["x"] > 1))
    raw, scaled = (estimates(fit_glmm(f"y ~ {x} + (1 | g)", data)) for x in ("x", "scale(x)"))
    assert scaled["scale(x)"] == pytest.approx(raw["x"] * data["x"].std(), abs=1e-5)


def test_any_spelling_of_the_response_gives_one_fit_and_says_what_counts():
    data = DATA.assign(said=DATA["y"].map({0: "miss", 1: "hit"}), flag=DATA["y"] == 1)
    slope = estimates(fit_glmm("y ~ x + (1 | g)", data))["x"]
    for response, options, success, sign in [
        ("flag", {}, "flag = TRUE", 1),
        ("said", {}, "said = miss", -1),
        ("said", {"baseline": {"said": "miss"}}, "said = hit", 1),
        ("said == 'hit'", {}, 'said == "hit"', 1),
        ("y", {"baseline": {"y": "1"}}, "y = 0", -1),
        ("cbind(y, 1 - y)", {}, "each trial counted in y", 1),
    ]:
        fit = fit_glmm(f"{response} ~ x + (1 | g)", data, **options)
        assert (fit["success"], estimates(fit)["x"]) == (success, pytest.approx(sign * slope))


def test_text_with_decimal_commas_and_gaps_reads_as_numbers():
    data = DATA.assign(x=DATA["x"].round(2).mask(DATA.index < 7))
    text = data.astype(str).assign(x=[str(value).replace(".", ",") for value in data["x"]])
    fit = fit_glmm("y ~ x + (1 | g)", text.rename(columns=str.upper))
    assert (fit.n_dropped, fit.logLik) == (
        7,
        pytest.approx(fit_glmm("y ~ x + (1 | g)", data).logLik),
    )


def test_levels_that_differ_only_in_case_are_pointed_out():
    data = DATA.assign(f=DATA["f"].mask(DATA.index < 40, DATA["f"].str.upper()))
    assert "both 'a' and 'A'" in messages(fit_glmm("y ~ f + (1 | g)", data), "advice")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y + x", "a response, a ~"),
        ("y ~ x +", "at its end"),
        ("y ~ x (1 | g)", "not supported"),
        ("y ~ x + (1 | g", "closing bracket"),
        ("y ~ x + 1 | g", "in brackets"),
        ("y ~ x * (1 | g)", "can only be added"),
        ("y ~ (1 | g + item)", "a term each"),
        ("y ~ items + (1 | g)", "Did you mean 'item'"),
        ("y ~ 2 * x", "inside I"),
        ("y ~ y + x", "both sides"),
        ("y ~ log(x)", "negative values"),
        ("y ~ log(item)", "infinite in row 0"),
        ("y ~ I(f + 1)", "needs numbers"),
        ("y ~ slip", "row 3: slip is '1.2x'"),
        ("x ~ f + (1 | g)", "must be 1, 0 or empty"),
        ("f ~ x + (1 | g)", "must have two values"),
        ("cbind(y, y - 1) ~ x", "must be a count"),
        ("y ~ one + (1 | g)", "in every row"),
        ("y ~ x + (1 | one)", "one level"),
        ("y ~ system('touch owned')", "not supported"),
        ("y ~ (x - system('touch owned') || g)", "not supported"),
        ("y ~ __import__('os').getcwd()", "cannot be read at character 5"),
        ("y ~ x + " + "a" * 2000, "limit of 2,000 characters"),
        ("y ~ " + "x+" * 300 + "x", "limit of 400"),
        ("y ~ " + "(" * 30 + "x" + ")" * 30, "limit of 20"),
        ("y ~ " + "-" * 300 + "x", "limit of 20"),
        ("y ~ " + "*".join(f"v{n}" for n in range(90)), "limit of 256 terms"),
        ("y ~ (" + "+".join(f"v{n}" for n in range(90)) + ")^90", "limit of 256 terms"),
        ("y ~ x" + " + (1 | g)" * 21, "limit of 20 random terms"),
        ("y ~ g * factor(item)", "limit is 300"),
        ("y ~ x + (g * h | item)", "limit of 30 columns"),
    ],
)
def test_a_fault_is_refused_in_words(formula, message):
    data = DATA.assign(one="same", slip=DATA["x"].astype(str).mask(DATA.index == 3, "1.2x"))
    with pytest.raises(InputError, match=message):
        fit_glmm(formula, data)


def test_the_longest_chain_allowed_does_not_overflow_the_stack():
    fit = fit_glmm("y ~ I(" + "+".join(["x"] * 195) + ") + (1 | g)", SMALL)
    assert np.isfinite(fit.logLik)


ATOMS = st.sampled_from(["x", "f", "h", "g", "item", "site", "1", "0", "2", "'a'", "TRUE", "1e300"])
SIGNS = ["+", "+", "-", "*", ":", "/", "^", "|", "||", "%in%", "==", ">", "&"]
FUNCTIONS = [
    "I",
    "factor",
    "scale",
    "log",
    "exp",
    "poly",
    "offset",
    "c",
    "mean",
    "relevel",
    "",
    "!",
]
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(SIGNS), inner)
        | st.builds("({} | {})".format, inner, inner)
        | st.builds("{}({})".format, st.sampled_from(FUNCTIONS), inner)
        | st.builds("{}({}, {})".format, st.sampled_from(FUNCTIONS), inner, inner)
    ),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.just("y") | EXPRESSIONS, EXPRESSIONS)
def test_any_expression_is_fitted_or_refused(left, right):
    with contextlib.suppress(InputError):
        fit = fit_glmm(f"{left} ~ {right}", SMALL)
        assert fit.converged or fit.diagnoses
        assert len(fit.to_dict()["fixed"]) == len(fit.fixed)


@settings(max_examples=300)
@given(EXPRESSIONS | st.text("xy1. ~+*:|()`'\"\\,=%^é\n", max_size=25) | st.text(max_size=10))
def test_printing_a_formula_and_reading_it_back_changes_nothing(text):
    with contextlib.suppress(InputError):
        printed = parse(text).text
        assert '\\"' in printed or parse(printed).text == printed


@pytest.mark.parametrize("word", ["None", "null", "NULL", "N/A", "n/a", "Nan"])
def test_a_level_that_sounds_like_a_gap_is_kept_as_in_r(whichside, tmp_path, word):
    path = saved(DATA.replace({"f": {"c": word}}), tmp_path)
    result = whichside("stats", "glmm", path, "y ~ f + (1 | g)", "--json").json
    assert (result["n_obs"], result["fixed"][2]["term"]) == (len(DATA), f"f{word}")
    assert (repr(word) in " ".join(result["messages"])) == (word != "None")


def test_rows_dropped_for_a_word_name_it_and_the_remedy_works(whichside, tmp_path):
    args = ["stats", "glmm", saved(DATA.replace({"f": {"c": "NA"}}), tmp_path), "y ~ f + (1 | g)"]
    run = whichside(*args, "--json")
    assert run.json["dropped"] == [{"variable": "f", "rows": 120, "words": ["NA"]}]
    assert "--value 'f:NA=NAME'" in run.stderr
    assert whichside(*args, "--value", "f:NA=NAME", "--json").json["n_obs"] == len(DATA)


def test_a_column_with_no_values_is_named():
    with pytest.raises(InputError, match="no value in any row of allna"):
        fit_glmm("y ~ f + allna + (1 | g)", DATA.assign(allna="NA"))
    with pytest.raises(InputError, match="no value in any row of allna"):
        fit_glmm("y ~ f + (1 | g)", DATA.assign(allna="NA"), weights="allna")


@pytest.mark.parametrize(
    ("formula", "weights", "message"),
    [("y ~ x", "x", "must be from 0"), ("I(item/13) ~ x", "site", "whole number of trials")],
)
def test_weights_that_cannot_be_meant_are_refused(formula, weights, message):
    with pytest.raises(InputError, match=message):
        fit_glmm(formula, DATA, weights=weights)
