"""The command line. It parses and calls, and imports late so that help is instant."""

import ast
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import retrorise as rr
from retrorise.paths import writable

app = typer.Typer(
    help="Train Q-learning agents on classic games, and see what they look at.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
roms = typer.Typer(help="Your own ROMs, for stable-retro games.", no_args_is_help=True)
desktop = typer.Typer(help="Games with no API.", no_args_is_help=True)
app.add_typer(roms, name="roms")
app.add_typer(desktop, name="desktop")

AgentName = Annotated[
    str,
    Argument(
        metavar="AGENT", help="A run, an agent file, a shipped agent or another library's file."
    ),
]
TaskName = Annotated[str | None, Option("--task", help="The game, if the file cannot name it.")]
PlayOptions = Annotated[
    list[str] | None, Option("--play", metavar="KEY=VALUE", help="Change how the game is played.")
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting by name; repeatable.")
]
Seed = Annotated[int, Option(help="Chooses the games.")]
MaxSteps = Annotated[int | None, Option(help="End each game after this many steps.")]

DEMO_GAME_STEPS = 450


@app.command()
def demo(
    out: Annotated[Path, Option(help="Where the run and the pictures go.")] = Path("demo"),
    minutes: Annotated[float, Option(help="How long to train.")] = 2,
) -> None:
    """Train on Space Invaders, then write a curve, a saliency picture and two videos."""
    names = ("curve.png", "game.mp4", "saliency.png", "shipped.mp4")
    curve, video, picture, shipped_video = (writable(out / name) for name in names)
    agent = rr.train("space-invaders", out / "run", minutes=minutes)
    print(rr.evaluate(agent, episodes=10))
    written = [video, picture]
    if agent.about["training_score"] is None:
        print("No game ended during training, so there is no curve. Give it more --minutes.")
    else:
        rr.plot(agent, out=curve)
        written.insert(0, curve)
    game = rr.play(agent, max_steps=DEMO_GAME_STEPS)
    rr.explain(agent, game.observations[game.decisive_step]).save(picture)
    rr.explain_game(agent, game).save(video)
    shipped = rr.load("space-invaders")
    rr.explain_game(shipped, rr.play(shipped, max_steps=DEMO_GAME_STEPS)).save(shipped_video)
    print(f"Wrote {', '.join(map(str, written))} and, of the shipped agent, {shipped_video}")


@app.command()
def tasks() -> None:
    """List the tasks."""
    from retrorise.tasks.summaries import OTHERS, SUMMARIES

    for name, summary in SUMMARIES.items():
        print(f"{name:<24}{summary}")
    print(f"\n{OTHERS}")


@app.command()
def train(
    task: Annotated[str, Argument(help="See: retrorise tasks")],
    out: Annotated[Path | None, Option(help="The run's folder; under models/ by default.")] = None,
    minutes: Annotated[float | None, Option(help="The run's total budget, in time.")] = None,
    steps: Annotated[int | None, Option(help="The run's total budget, in steps.")] = None,
    seed: Annotated[int | None, Option(help="0 for a new run.")] = None,
    preset: Annotated[str | None, Option(help="default, classic, or large for a GPU.")] = None,
    observe: Annotated[str | None, Option(help="screen or ram, for a console's game.")] = None,
    settings: Settings = None,
) -> None:
    """Train an agent. The same command resumes, and a larger budget extends."""
    given = {"minutes": minutes, "steps": steps, "seed": seed, "preset": preset, "observe": observe}
    agent = rr.train(task, out, **_given(given) | _named_values(settings))
    print(f"Saved in {agent.folder}")


@app.command()
def sweep(
    file: Annotated[Path, Argument(help="A TOML file of tasks, settings and seeds.")],
    out: Annotated[Path | None, Option(help="Its folder; under models/sweeps/ by default.")] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT or auto.")
    ] = None,
    jobs: Annotated[
        int | None, Option(help="The most runs at once; by default all that fit.")
    ] = None,
) -> None:
    """Train and compare many runs. The same command does only what is not yet done."""
    result = rr.sweep(file, out, ray=ray, jobs=jobs)
    print(f"{result}\nWrote results.csv, summary.csv and results.png in {result.folder}")
    if result.failures:
        raise typer.Exit(1)


@app.command()
def evaluate(
    agent: AgentName,
    episodes: Annotated[int, Option(help="How many games.")] = 30,
    seed: Seed = 0,
    max_steps: MaxSteps = None,
    as_json: Annotated[bool, Option("--json", help="Print every score, as JSON.")] = False,
    task: TaskName = None,
    play: PlayOptions = None,
) -> None:
    """Score an agent on fresh games."""
    result = rr.evaluate(_load(agent, task, play), episodes, seed, max_steps=max_steps)
    interval = result.interval if episodes > 1 else None
    fields = {"scores": result.scores.tolist(), "mean": result.mean, "interval": interval}
    print(json.dumps(fields) if as_json else result)


@app.command()
def play(
    agent: AgentName,
    out: Annotated[Path, Option(help="An .mp4 or .gif file.")] = Path("game.mp4"),
    seed: Seed = 0,
    max_steps: MaxSteps = None,
    task: TaskName = None,
    play: PlayOptions = None,
) -> None:
    """Record one game as a video."""
    from retrorise.views.video import VIDEOS

    out = writable(out, *VIDEOS)
    game = rr.play(_load(agent, task, play), seed, max_steps)
    game.save(out)
    print(f"Wrote {out}: score {game.score:g} in {len(game)} steps")


@app.command()
def plot(
    runs: Annotated[list[str], Argument(help="Runs, or episodes.csv, monitor.csv or text files.")],
    out: Annotated[Path, Option(help="A .png, .svg or .pdf file.")] = Path("curves.png"),
    against: Annotated[str | None, Option(help="steps, episodes or time.")] = None,
    window: Annotated[int | None, Option(help="Games in each average.")] = None,
) -> None:
    """Plot learning curves."""
    rr.plot(*runs, against=against, window=window, out=out)
    print(f"Wrote {out}")


@app.command()
def explain(
    agent: AgentName,
    out: Annotated[
        Path, Option(help="One step as .png or .npz, or a whole game as .mp4, .gif or .html.")
    ] = Path("saliency.png"),
    step: Annotated[int | None, Option(help="By default, where the choice mattered most.")] = None,
    seed: Seed = 0,
    max_steps: MaxSteps = None,
    method: Annotated[str | None, Option(help="rise, occlusion, sarfa, ...")] = None,
    masks: Annotated[int | None, Option(help="More are slower and less noisy.")] = None,
    action: Annotated[str | None, Option(help="By default, the agent's choice.")] = None,
    rather_than: Annotated[str | None, Option(help="The action to compare with.")] = None,
    settings: Settings = None,
    task: TaskName = None,
    play: PlayOptions = None,
) -> None:
    """Show what an agent looks at."""
    from retrorise.views.figure import checked_picture_path
    from retrorise.views.game import GAME_FILES

    out = checked_picture_path(out, ".npz", *GAME_FILES)
    options = _given({"method": method, "masks": masks}) | _named_values(settings)
    player = _load(agent, task, play)
    if out.suffix.lower() in GAME_FILES:
        if _given({"step": step, "action": action, "rather_than": rather_than}):
            raise rr.RetroriseError("--step, --action and --rather-than are for a single picture.")
        rr.explain_game(player, rr.play(player, seed, max_steps), **options).save(out)
        print(f"Wrote {out}")
        return
    enough = step + 1 if step is not None and step >= 0 else None
    game = rr.play(player, seed, max_steps or enough)
    step = game.decisive_step if step is None else step
    options |= {"action": action, "rather_than": rather_than}
    rr.explain(player, game.observations[step], **options).save(out)
    print(f"Wrote {out}: step {step}")


@app.command()
def audit(
    agent: AgentName,
    out: Annotated[Path | None, Option(help="Also draw the findings, as a .png file.")] = None,
    method: Annotated[list[str] | None, Option(help="A method to test; repeatable.")] = None,
    states: Annotated[int, Option(help="How many states to explain.")] = 16,
    games: Annotated[int, Option(help="Games for each test in play; 0 skips it.")] = 5,
    max_steps: Annotated[int, Option(help="The length of those games.")] = 300,
    seed: Seed = 0,
    task: TaskName = None,
    play: PlayOptions = None,
) -> None:
    """Test whether an agent's explanations can be believed."""
    from retrorise.views.figure import checked_picture_path

    out = out and checked_picture_path(out)
    findings = rr.audit_maps(
        _load(agent, task, play), method, states=states, games=games, max_steps=max_steps, seed=seed
    )
    print(findings)
    if out:
        findings.save(out)


@roms.command("add")
def add_roms(path: Annotated[Path, Argument(help="A ROM, a folder or a zip.")]) -> None:
    """Recognise your ROMs and keep them for training."""
    from retrorise.tasks.retro import roms

    findings = roms.add(path)
    print(*findings, sep="\n")
    if not any(finding.added for finding in findings):
        raise typer.Exit(1)


@desktop.command("check")
def check_desktop(
    file: Annotated[Path, Argument(help="The game's TOML description.")],
    out: Annotated[Path, Option(help="The screenshot, with its regions drawn.")] = Path(
        "check.png"
    ),
) -> None:
    """Draw a game's regions on a screenshot, and print what the OCR reads in them."""
    from retrorise.tasks.desktop import check
    from retrorise.views.desktop import draw_check

    out = writable(out, ".png")
    result = check(file.expanduser())
    draw_check(result, out)
    print(f"{result}\nWrote {out}")


def _load(agent: str, task: str | None, play: list[str] | None) -> Any:
    return rr.load(agent, task, **_named_values(play))


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _named_values(pairs: list[str] | None) -> dict[str, Any]:
    """KEY=VALUE pairs. A value is a number, a list or true or false if it can be, and else text."""
    values = {}
    for pair in pairs or ():
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise rr.RetroriseError(f"Write a setting as KEY=VALUE, not {pair!r}.")
        words = {"true": True, "false": False, "none": None, "null": None}
        try:
            value = words[text.lower()] if text.lower() in words else ast.literal_eval(text)
        except (ValueError, SyntaxError):
            value = text
        values[key.lower().replace("-", "_")] = value
    return values


def main() -> None:
    try:
        app()
    except (rr.RetroriseError, OSError) as error:
        sys.exit(f"Error: {error}")
