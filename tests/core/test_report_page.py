"""How sections become the chapters of a page."""

import os
import re
from functools import partial

import pytest

from whichside.report.document import Caution, Finding, Folded, Plot, Section, Table
from whichside.report.whole.chapters import Chapter, render_chapters
from whichside.report.whole.page import render_chapter
from whichside.report.whole.typeset import typeset


def axes_only(figure):
    figure.subplots()


def test_an_error_a_crash_or_a_broken_figure_costs_only_its_chapter():
    sound = Section("Sound", [Plot("sound", "A figure.", axes_only)])
    broken = Section("Figure", [Plot("broken", "A figure.", len)])
    chapters = [
        Chapter("Error", partial(divmod, 1, 0), "stats glmm"),
        Chapter("Crash", partial(os._exit, 1), cost=1),
        Chapter("Figure", partial(Section, broken.title, broken.blocks)),
        Chapter("Sound", partial(Section, sound.title, sound.blocks)),
    ]
    *failed, kept = render_chapters(chapters, "Synthetic data. Nothing is real.", None)
    assert [chapter.title for chapter in failed] == ["Error", "Crash", "Figure"]
    assert all("This analysis failed" in chapter.summary[0] for chapter in failed)
    assert "ZeroDivisionError" in failed[0].html
    assert b"Synthetic data" in kept.files["sound.svg"]


def test_what_is_folded_stays_out_of_the_summary():
    folded = Folded("Checks", [Finding("A detail."), Caution("A small worry.")])
    chapter = render_chapter(Section("Result", [Finding("The answer."), folded]))
    assert (chapter.findings, chapter.cautions) == (["The answer."], [])
    assert "A detail." in chapter.html.partition("<details>")[2]


def test_a_table_of_thousands_of_rows_is_cut_short_and_says_so():
    table = Table(["Excluded"], [[f"P{n}"] for n in range(3000)])
    page = render_chapter(Section("Exclusions", [table])).html
    assert page.count("</td>") == 200
    assert "The first 200 of 3,000 rows" in page


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("F(1, 53) = 8.11, p < .001", "<i>F</i>(1, 53) = 8.11, <i>p</i> &lt; .001"),
        ("2-ToM earned -1.9 (SD = 2)", "2-ToM earned −1.9 (<i>SD</i> = 2)"),
        ("group = 1; use --bayes.", "group = 1; use <code>--bayes</code>."),
        ("`<b> --x`", "<code>&lt;b&gt; --x</code>"),
    ],
)
def test_statistics_and_commands_are_typeset(text, expected):
    assert re.sub("</?span.*?>", "", typeset(text)) == expected
