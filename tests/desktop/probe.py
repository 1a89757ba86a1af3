"""A game for tests: it logs every key event, and its keys set what it shows.

Usage: probe.py TITLE LOG. U adds 100 points, J shows a wild score, H hides the score or shows it
again, Q asks a question that Y answers, O is game over, R restarts, and Z crashes.
"""

import os
import sys
from pathlib import Path

import pygame

title, log_path = sys.argv[1:3]
os.environ["SDL_FRAMEBUFFER_ACCELERATION"] = "0"
pygame.display.init()
pygame.font.init()
pygame.display.set_caption(title)
surface = pygame.display.set_mode((200, 120))
font = pygame.font.Font(None, 34)
log = Path(log_path).open("a", buffering=1)  # noqa: SIM115
print("started", os.getpid(), os.environ["DISPLAY"], *sys.argv[3:], file=log)
score, shown, message = 0, None, ""
while True:
    surface.fill("black")
    surface.fill("red", (0, 80, 100, 40))
    surface.blit(font.render(str(score) if shown is None else shown, True, "white"), (8, 8))
    surface.blit(font.render(message, True, "white"), (8, 48))
    pygame.display.flip()
    event = pygame.event.wait()
    if event.type == pygame.QUIT:
        break
    if event.type not in (pygame.KEYDOWN, pygame.KEYUP):
        continue
    key = pygame.key.name(event.key)
    print("down" if event.type == pygame.KEYDOWN else "up", key, file=log)
    if event.type == pygame.KEYDOWN:
        score = {"u": score + 100, "r": 0}.get(key, score)
        shown = {"j": "987600", "h": "" if shown is None else None}.get(key, shown)
        message = {"q": "Continue?", "o": "GAME OVER", "y": "", "r": ""}.get(key, message)
        if key == "z":
            sys.exit("the probe crashed")
