"""A line about each named task. Listing them imports no emulator."""

SUMMARIES = {
    "frozen-lake": "Cross a 4×4 lake, with a Q-table",
    "frozen-lake-slippery": "The same, where two steps in three slip sideways",
    "cartpole-table": "Balance a pole, with a Q-table over bins",
    "cartpole": "Balance a pole, with a DQN on four numbers",
    "cartpole-pixels": "Balance a pole, from pictures of the track",
    "space-invaders": "Atari Space Invaders, from the screen",
    "space-invaders-ram": "Atari Space Invaders, from 128 bytes of RAM",
    "nes-space-invaders": "NES Space Invaders, from the screen (extra: retro; your own ROM)",
    "nes-space-invaders-ram": "NES Space Invaders, from 2 kB of RAM (extra: retro; your own ROM)",
    "nes-raiders": "Our free NES game, from the screen (extra: retro)",
    "nes-raiders-ram": "Our free NES game, from 2 kB of RAM (extra: retro)",
    "free-kick": "A drill with no API: screenshots, keys and OCR (extra: desktop)",
}
OTHERS = (
    "Also any Gymnasium, ALE or stable-retro id with discrete actions (Acrobot-v1, ALE/Pong-v5,\n"
    "Airstriker-Genesis), and a TOML file that describes a desktop game."
)
