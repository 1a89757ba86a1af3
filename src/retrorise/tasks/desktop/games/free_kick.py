"""A free-kick drill. Arrows aim, X shoots low, C shoots high, and Enter sets up the next kick.

A program of its own, which retrorise reaches only through the screen and the keyboard. Run it to
play yourself: python free_kick.py [SEED]

A low shot is quick, but the wall blocks it. A high one clears the wall, but hangs long enough for
the keeper to get much further. The camera turns with the aim: a shot goes straight up the screen.
"""

import os
import random
import sys
from dataclasses import dataclass, replace
from typing import Self

import pygame

# Distances across the goal are in half goal widths: the posts are at -1 and 1.
AIM_STEP = 0.3
MOST_TURNS, ROOM = 5, 0.16  # every kick has a scoring aim within so many turns, with room each side
WALL_REACH = 0.5
LOW_REACH, HIGH_REACH = 0.5, 1.0  # of the keeper
SCATTER = 0.04  # the standard deviation of where a shot goes
SCUFF = 0.02  # the chance of kicking it anywhere at all
POINTS = {"GOAL": 500, "SAVED": 50}

WIDTH, HEIGHT, BAR = 480, 336, 48
GOAL_LINE, BALL = 170, (WIDTH // 2, 310)
FLIGHT_FRAMES, FLIGHT_FPS = 4, 60


@dataclass(frozen=True)
class Kick:
    aim: float
    widest_aim: float  # it varies, so that turning to the stop tells nothing of where the goal is
    keeper: float
    wall: float
    distance: float  # in metres. It changes how large everything looks.

    @classmethod
    def from_random_spot(cls, luck: random.Random) -> Self:
        """A kick that can be scored."""
        while True:
            kick = cls(
                aim=luck.uniform(-1.2, 1.2),
                widest_aim=luck.uniform(1.2, 2.0),
                keeper=luck.uniform(-0.75, 0.75),
                wall=luck.uniform(-0.8, 0.8),
                distance=luck.uniform(20, 25),
            )
            aims = [kick.aim + AIM_STEP * turns for turns in range(-MOST_TURNS, MOST_TURNS + 1)]
            if any(
                kick.outcome(aim - ROOM, high) == kick.outcome(aim + ROOM, high) == "GOAL"
                for aim in aims
                for high in (False, True)
            ):
                return kick

    def turned(self, direction: int) -> Self:
        aim = self.aim + direction * AIM_STEP
        return replace(self, aim=aim) if abs(aim) <= self.widest_aim else self

    def outcome(self, across: float, high: bool) -> str:
        if not high and abs(across - self.wall) < WALL_REACH:
            return "BLOCKED"
        if abs(across) > 1:
            return "WIDE"
        if abs(across - self.keeper) < (HIGH_REACH if high else LOW_REACH):
            return "SAVED"
        return "GOAL"

    def strike(self, luck: random.Random) -> float:
        """Where the ball really goes."""
        return luck.gauss(self.aim, 1.0 if luck.random() < SCUFF else SCATTER)

    def x(self, across: float) -> float:
        """Where a place across the goal is on the screen."""
        return WIDTH / 2 + (across - self.aim) * self.scale

    @property
    def scale(self) -> float:
        return 2700 / self.distance


def draw_pitch(surface: pygame.Surface, kick: Kick) -> None:
    surface.fill((38, 50, 84), (0, BAR, WIDTH, GOAL_LINE - BAR))
    for stripe, top in enumerate(range(GOAL_LINE - 10, HEIGHT, 30)):
        surface.fill((52, 140, 62) if stripe % 2 else (46, 128, 56), (0, top, WIDTH, 30))
    pygame.draw.line(surface, (215, 230, 215), (0, GOAL_LINE), (WIDTH, GOAL_LINE), 2)

    height = 0.75 * kick.scale
    goal = pygame.Rect(kick.x(-1), GOAL_LINE - height, 2 * kick.scale, height)
    pygame.draw.rect(surface, (120, 132, 156), goal)
    for x in range(goal.left, goal.right, 12):
        pygame.draw.line(surface, (176, 184, 200), (x, goal.top), (x, goal.bottom))
    for y in range(goal.top, goal.bottom, 12):
        pygame.draw.line(surface, (176, 184, 200), (goal.left, y), (goal.right, y))
    frame = [goal.bottomleft, goal.topleft, goal.topright, goal.bottomright]
    pygame.draw.lines(surface, "white", False, frame, 6)

    draw_player(surface, kick.x(kick.keeper), GOAL_LINE + 4, 0.6 * kick.scale, "gold", arms=0.45)
    for place in (-0.36, -0.12, 0.12, 0.36):
        draw_player(surface, kick.x(kick.wall + place), 262, 0.7 * kick.scale, "red2", arms=0.17)


def draw_player(
    surface: pygame.Surface, x: float, feet: float, height: float, shirt: str, arms: float
) -> None:
    def box(colour: str, left: float, top: float, width: float, tall: float) -> None:
        rectangle = (x + left * height, feet - top * height, width * height, tall * height)
        pygame.draw.rect(surface, colour, rectangle, border_radius=3)

    box("gray10", -0.13, 0.42, 0.11, 0.42)
    box("gray10", 0.02, 0.42, 0.11, 0.42)
    box(shirt, -0.15, 0.8, 0.3, 0.42)
    box(shirt, -arms, 0.79, 2 * arms, 0.12)
    pygame.draw.circle(surface, "burlywood", (x, feet - 0.9 * height), 0.1 * height)


def draw_ball(surface: pygame.Surface, at: tuple[float, float], radius: float) -> None:
    pygame.draw.circle(surface, "white", at, radius)
    pygame.draw.circle(surface, "gray15", at, radius / 2.5)


def draw_aiming(surface: pygame.Surface, kick: Kick) -> None:
    draw_pitch(surface, kick)
    for y in range(BALL[1] - 24, GOAL_LINE - 50, -14):
        pygame.draw.circle(surface, "cyan", (BALL[0], y), 2)
    draw_ball(surface, BALL, 13)


class Drill:
    def __init__(self, seed: int | None) -> None:
        os.environ["SDL_FRAMEBUFFER_ACCELERATION"] = "0"  # OpenGL is slow on a virtual display
        pygame.display.init()
        pygame.font.init()
        pygame.display.set_caption("Free kick drill")
        self.surface = pygame.display.set_mode((WIDTH, HEIGHT))
        self.font = pygame.font.Font(None, 34)
        # Apart, so that a seed gives the same kicks however they are played.
        self.spots = random.Random(seed)
        self.luck = random.Random(self.spots.random())
        self.score = 0
        self.next_kick()

    def next_kick(self) -> None:
        self.kick, self.result = Kick.from_random_spot(self.spots), ""
        self.turn(0)

    def turn(self, direction: int) -> None:
        self.kick = self.kick.turned(direction)
        draw_aiming(self.surface, self.kick)
        self.show()

    def shoot(self, high: bool) -> None:
        across = self.kick.strike(self.luck)
        result = self.kick.outcome(across, high)
        rise = self.kick.scale * (0.6 if high else 0.08)
        target = pygame.Vector2(
            self.kick.x(across), 240 if result == "BLOCKED" else GOAL_LINE - rise
        )
        dive = (across - self.kick.keeper) * {"SAVED": 1, "GOAL": 0.3}.get(result, 0)
        clock = pygame.time.Clock()
        for frame in range(1, FLIGHT_FRAMES + 1):
            flown = frame / FLIGHT_FRAMES
            draw_pitch(self.surface, replace(self.kick, keeper=self.kick.keeper + dive * flown))
            x, y = pygame.Vector2(BALL).lerp(target, flown)
            draw_ball(self.surface, (x, y), 13 - 6 * flown)
            if frame == FLIGHT_FRAMES:
                self.result = result
                self.score += POINTS.get(result, 0)
                self.surface.blit(self.font.render(result, True, "white"), (12, HEIGHT - 32))
            clock.tick(FLIGHT_FPS)
            self.show()

    def show(self) -> None:
        self.surface.fill("gray8", (0, 0, WIDTH, BAR))
        prompt = "Enter: retry" if self.result else ""
        for text, left in (("SCORE", 8), (str(self.score), 100), (prompt, 320)):
            self.surface.blit(self.font.render(text, True, "white"), (left, 13))
        pygame.display.flip()

    def play(self) -> None:
        while (event := pygame.event.wait()).type != pygame.QUIT:
            if event.type == pygame.WINDOWEXPOSED:
                pygame.display.flip()
            elif event.type != pygame.KEYDOWN:
                continue
            elif event.key == pygame.K_RETURN:
                self.next_kick()
            elif event.key in (pygame.K_LEFT, pygame.K_RIGHT) and not self.result:
                self.turn(1 if event.key == pygame.K_RIGHT else -1)
            elif event.key in (pygame.K_x, pygame.K_c) and not self.result:
                self.shoot(high=event.key == pygame.K_c)


if __name__ == "__main__":
    Drill(int(sys.argv[1]) if sys.argv[1:] else None).play()
