"""How well a design recovers models and parameters."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from whichside.modelling.tom.recovery import Recovery
from whichside.report import apa
from whichside.report.citations import DEVAINE
from whichside.report.document import Block, Plot, Section, Table
from whichside.report.style import BLUE, GREY
from whichside.report.tom.drawing import heat_map
from whichside.report.tom.tables import records
from whichside.wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANEL_COLUMNS = 5


def recovery_section(recovery: Recovery) -> Section:
    lengths = sorted({len(game.own) for game in recovery.design})
    span = f"{lengths[0]:,}" + (f" to {lengths[-1]:,}" if len(lengths) > 1 else "")
    measure = recovery.settings.measure.replace("_", " ")
    methods = (
        f"{apa.count(recovery.players, 'simulated player')} of each model took one participant's "
        f"place in one condition, in games of {span} trials, with log-temperatures around "
        f"{recovery.log_temperature:g}. Each was assigned to the model with the highest {measure}."
    )
    text = f"{methods} Noisier people than these would be recovered less well."
    if recovery.replayed:
        text += f" The recorded choices of {listed(list(recovery.replayed)[:8])} were reused."
    blocks: list[Block] = [text, _models(recovery)]
    side = max(3.5, 1.6 + 0.33 * len(recovery.by_player))
    for name, counts in (("player", recovery.by_player), ("game", recovery.by_game)):
        caption = f"The percentage of each model's {name}s that each model won."
        draw = partial(_draw_confusion, counts)
        blocks.append(Plot(f"tom_confusion_by_{name}", caption, draw, (side + 0.3, side)))
    blocks += [_parameters(recovery), _scatter(recovery)]
    return Section("Model and parameter recovery", blocks, methods, [DEVAINE])


def recovery_json(recovery: Recovery) -> dict[str, Any]:
    return {
        "models": list(recovery.by_player),
        "players": recovery.players,
        "ranked_by": recovery.settings.measure,
        "confusion_by_player": recovery.by_player.to_numpy(),
        "confusion_by_game": recovery.by_game.to_numpy(),
        "parameters": records(recovery.parameters),
    }


def _models(recovery: Recovery) -> Table:
    mentalizing = np.array([model.mentalizing for model in recovery.settings.models])
    players, games = recovery.by_player.to_numpy(), recovery.by_game.to_numpy()
    names, rows = list(recovery.by_player.columns), []
    for at, name in enumerate(names):
        mistakes = np.where(np.arange(len(names)) == at, 0, players[at])
        shares = (
            games[at, at] / games[at].sum(),
            players[at, at] / players[at].sum(),
            players[at, mentalizing].sum() / players[at].sum(),
        )
        rival = names[mistakes.argmax()] if mistakes.any() else apa.ABSENT
        rows.append([name, "T+" if mentalizing[at] else "T-", rival, *map(apa.percent, shares)])
    header = ["True model", "Family", "Mistaken for", "Games right", "Players right", "Called T+"]
    return Table(header, rows, "How often each model was recognised:", 3)


def _parameters(recovery: Recovery) -> Table:
    rows = [
        [
            *(each["model"], each["parameter"], apa.bounded(each["r"])),
            *(apa.number(each["bias"]), apa.number(each["rmse"]), apa.percent(each["coverage"])),
        ]
        for each in records(recovery.parameters)
    ]
    caption = (
        "Estimates from single games against the true values. Coverage is how often the estimate "
        "± 1.96 SD held the truth."
    )
    return Table(["Model", "Parameter", "r", "Bias", "RMSE", "Coverage"], rows, caption, 2)


def _draw_confusion(counts: pd.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    shares = 100 * counts.to_numpy() / counts.to_numpy().sum(axis=1, keepdims=True)
    heat_map(
        axes,
        shares,
        list(counts.index),
        list(counts.columns),
        ".0f",
        cmap="Blues",
        vmin=0,
        vmax=100,
    )
    axes.set(xlabel="Winning model", ylabel="True model")


def _scatter(recovery: Recovery) -> Plot:
    # Volterra's sixteen weights share one panel.
    names = recovery.estimates["parameter"].str.replace(r".*_lag\d+", "weights", regex=True)
    panels = list(recovery.estimates.groupby([recovery.estimates["model"], names], sort=False))
    columns = min(PANEL_COLUMNS, len(panels))
    rows = -(-len(panels) // columns)

    def draw(figure: "Figure") -> None:
        for at, ((model, name), each) in enumerate(panels, start=1):
            axes = figure.add_subplot(rows, columns, at)
            axes.scatter(each["true"], each["estimate"], s=5, color=BLUE, alpha=0.5, linewidths=0)
            middle = each["true"].mean()
            axes.axline((middle, middle), slope=1, color=GREY, linestyle=":", linewidth=0.8)
            axes.set_title(f"{model}\n{name}", size=7)
            axes.tick_params(labelsize=6)
        figure.supxlabel("True value", size=9)
        figure.supylabel("Estimate", size=9)

    caption = "Each game's estimate against the value that generated it."
    return Plot("tom_parameter_recovery", caption, draw, (6.5, 0.8 + 1.2 * rows))
