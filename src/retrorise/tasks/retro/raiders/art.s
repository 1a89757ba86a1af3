; The tiles. A picture is eight rows high and any number of tiles wide; o, + and # are its colours.

.macro plane row, tile, first_ink
    bits .set 0
    .repeat 8, pixel
        ink .set .strat(row, tile * 8 + pixel)
        bits .set bits * 2 + (ink = first_ink || ink = '#')
    .endrepeat
    .byte bits
.endmacro

.macro planes tile, ink, row1, row2, row3, row4, row5, row6, row7, row8
    .ifnblank row1
        plane row1, tile, ink
        planes tile, ink, row2, row3, row4, row5, row6, row7, row8
    .endif
.endmacro

.macro picture name, row1, row2, row3, row4, row5, row6, row7, row8
    name = next_tile
    .repeat .strlen(row1) / 8, tile
        planes tile, 'o', row1, row2, row3, row4, row5, row6, row7, row8
        planes tile, '+', row1, row2, row3, row4, row5, row6, row7, row8
        next_tile .set next_tile + 1
    .endrepeat
.endmacro

.linecont +
.segment "TILES"
next_tile .set 0

; Then a shield's block at strength 1, 2 and 3.
picture BLANK, \
    "........................########", \
    ".................#...#..########", \
    "................##+.###.++++++++", \
    ".........+...+..+++#+++#++++++++", \
    "........++.o.++.++o+++o+++++++++", \
    "........+o+++o++++++o+++++++++++", \
    "........o+o+o+o++o+++++o++++++++", \
    "........oooooooooooooooooooooooo"

; Each raider has two poses.
picture MOTH, \
    "++..#..#..++............#..#....", \
    "+++..##..+++.............##.....", \
    "+#++.##.++#+..........++.##.++..", \
    "++++####++++........++++####++++", \
    ".+++####+++.........+#++####++#+", \
    "..++####++..........++++####++++", \
    ".++..##..++.........+++..##..+++", \
    ".+........+.........++........++"

picture LANTERN, \
    "....oooo................oooo....", \
    "..oooooooo............oooooooo..", \
    ".oo######oo..........oo######oo.", \
    ".oo#++++#oo..........oo######oo.", \
    ".oooooooooo..........oooooooooo.", \
    "..o.o..o.o............o.o..o.o..", \
    ".o..o..o..o...........o..oo..o..", \
    ".o...oo...o............o.oo.o..."

picture BEETLE, \
    ".....++..................++.....", \
    "+..++++++..+...........++++++...", \
    "+.++#++#++.+..........++#++#++..", \
    "++++++++++++........++++++++++++", \
    "..+++..+++..........+.+++..+++.+", \
    "++++++++++++.........++++++++++.", \
    "+..#....#..+.........+.#....#.+.", \
    "....#..#...............#....#..."

picture SKIFF, \
    "o..........o........o..........o", \
    "o...####...o........o...####...o", \
    "oo.######.oo........oo.######.oo", \
    "oooooooooooo........oooooooooooo", \
    "oo+o+oo+o+oo........o+o+oooo+o+o", \
    "oooooooooooo........oooooooooooo", \
    "o...++++...o........o...++++...o", \
    ".....++........................."

picture CANNON, \
    ".......##.......", \
    ".......##.......", \
    "......+##+......", \
    "..o..++++++..o..", \
    ".oo+++####+++oo.", \
    "oo++++++++++++oo", \
    "oooooooooooooooo", \
    ".##..##..##..##."

picture BLAST, \
    "..o...+..+...o..", \
    "o..+...++...+..o", \
    ".+..+#.##.#+..+.", \
    "...+########+...", \
    "o+.+########+.+o", \
    "...++#.##.#++...", \
    ".o+..+....+..+o.", \
    "o...o..++..o...o"

picture SHOT, \
    "...##...", \
    "...##...", \
    "...##...", \
    "...##...", \
    "...++...", \
    "...++...", \
    "...oo...", \
    "........"

picture BOMB, \
    ".o....o.", \
    "..o++o..", \
    "..++++..", \
    ".++##++.", \
    ".+####+.", \
    ".+####+.", \
    ".o+##+o.", \
    "..o++o.."

picture SPARE_CANNON, \
    "........", \
    "...##...", \
    "...##...", \
    "..oooo..", \
    "oooooooo", \
    "oooooooo", \
    ".#....#.", \
    "........"

; Four tiles of crust, then four of rock.
picture GROUND, \
    "++++++++++++++++++++++++++++++++oooooooooooooooooooooooooooooooo", \
    "+++oo++++++++ooo+++++++o+++++oo+ooooooooooo...oooooooooooooooooo", \
    "o+ooooo++oo+ooooo++oo+ooo++ooooooooooooooo.ooo+ooooooooooooo.ooo", \
    "ooooooooooooooooooooooooooooooooooooooooooo+++oooooooooooooooooo", \
    "oooooooooooooooooooooooooooooooooooooooooooooooooooooooooooooooo", \
    "oooo.ooooooooooooooooo..oooooooooo.ooooooooooooooooooooooooooooo", \
    "oooooooooooooooooooooo++oooooooooooooooooooooooooooooooooooooooo", \
    "oooooooooooooooooooooooooooooooooooooooooooooooooooooooooooooooo"

picture DIGITS, \
    "..###......#.....####....####....#...#...#####....###....#####....###.....###...", \
    ".#...#....##.........#.......#...#...#...#.......#...........#...#...#...#...#..", \
    ".#..##.....#.........#.......#...#...#...#.......#..........#....#...#...#...#..", \
    ".#.#.#.....#......###.....###.....####...####....####.......#.....###.....####..", \
    ".##..#.....#.....#...........#.......#.......#...#...#.....#.....#...#.......#..", \
    ".#...#.....#.....#...........#.......#.......#...#...#.....#.....#...#.......#..", \
    "..###.....###....#####...####........#...####.....###......#......###.....###...", \
    "................................................................................"

picture WORD_SCORE, \
    "..oooo....oooo....ooo....oooo....ooooo..", \
    ".o.......o.......o...o...o...o...o......", \
    ".o.......o.......o...o...o...o...o......", \
    "..ooo....o.......o...o...oooo....oooo...", \
    ".....o...o.......o...o...o..o....o......", \
    ".....o...o.......o...o...o...o...o......", \
    ".oooo.....oooo....ooo....o...o...ooooo..", \
    "........................................"

picture WORD_WAVE, \
    ".o...o....ooo....o...o...ooooo..", \
    ".o...o...o...o...o...o...o......", \
    ".o...o...o...o...o...o...o......", \
    ".o.o.o...ooooo...o...o...oooo...", \
    ".o.o.o...o...o....o.o....o......", \
    ".o.o.o...o...o....o.o....o......", \
    "..o.o....o...o.....o.....ooooo..", \
    "................................"

picture WORDS_GAME_OVER, \
    "..++++...+++...+...+..+++++..........+++...+...+..+++++..++++...", \
    ".+......+...+..++.++..+.............+...+..+...+..+......+...+..", \
    ".+......+...+..+.+.+..+.............+...+..+...+..+......+...+..", \
    ".+..++..+++++..+.+.+..++++..........+...+..+...+..++++...++++...", \
    ".+...+..+...+..+...+..+.............+...+...+.+...+......+..+...", \
    ".+...+..+...+..+...+..+.............+...+...+.+...+......+...+..", \
    "..++++..+...+..+...+..+++++..........+++.....+....+++++..+...+..", \
    "................................................................"
