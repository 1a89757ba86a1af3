"""A game's screenshot, with its description's regions drawn on it."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from retrorise.paths import replacing, writable
from retrorise.tasks.desktop import Check

COLOURS = ("deepskyblue", "orange", "magenta", "lime", "red", "yellow")


def draw_check(result: Check, out: Path) -> None:
    """The window over pixel axes, to read coordinates from, and beside it each region's content."""
    out = writable(out, ".png", ".jpg", ".pdf", ".svg")
    figure = Figure(figsize=(13, 7), layout="constrained")
    panels = figure.subplot_mosaic(
        [["window", name] for name in result.regions],
        width_ratios=[2, 1],
        height_ratios=[3 if name == "screen" else 1 for name in result.regions],
    )
    window = panels["window"]
    height, width, _ = result.screenshot.shape
    window.imshow(result.screenshot, extent=(0, width, height, 0))
    window.set(title="The game's window", xlabel="left (pixels)", ylabel="top (pixels)")
    window.minorticks_on()
    for index, (name, region) in enumerate(result.regions.items()):
        colour, panel = COLOURS[index % len(COLOURS)], panels[name]
        box = Rectangle(region[:2], region.width, region.height, fill=False, color=colour, lw=2)
        window.add_patch(box).set_clip_on(False)
        if name == "screen" and result.frame is not None:
            panel.imshow(result.frame.transpose(1, 2, 0), cmap="gray", vmin=0, vmax=255)
        elif region.fits(result.screenshot):
            panel.imshow(region.crop(result.screenshot))
        panel.set_title(f"{name}\n{result.findings[name]}", fontsize=10, parse_math=False)
        panel.set(xticks=[], yticks=[])
        panel.spines[:].set(color=colour, linewidth=3)
    with replacing(out) as draft:
        figure.savefig(draft, dpi=100)
