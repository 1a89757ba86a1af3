; Raiders: hold off the fleet from the surface of a small moon. LEFT and RIGHT move, A fires.
; Bombs swerve to where the cannon was when they fell, so it cannot stand still for long.

PPU_CONTROL = $2000
PPU_MASK    = $2001
PPU_STATUS  = $2002
SPRITE_AT   = $2003
SPRITE_DATA = $2004
PPU_SCROLL  = $2005
PPU_AT      = $2006
PPU_DATA    = $2007
SOUND_CLOCK = $4017
JOYPAD      = $4016

BUTTON_A     = $80
BUTTON_START = $10
BUTTON_LEFT  = $02
BUTTON_RIGHT = $01

COLUMNS     = 6
ROWS        = 4
SPACING     = 24        ; pixels from one column to the next
WIDTH       = 12        ; of a raider
BOMBS       = 3
LEFT_WALL   = 16
RIGHT_WALL  = 240
CANNON_Y    = 200
; A line is a row of 8×8 tiles.
STATUS_LINE = 2
NOTICE_LINE = 4
FLEET_LINE  = 7
SHIELD_LINE = 22
GROUND_LINE = 26
SHIELD_LEFT = 6         ; in tiles
SHIELD_SPAN = 20        ; three shields of four blocks, and the two gaps between them

; Memory, which metadata.json repeats in words. Nothing else is used but the stack.
cannon_x    = 0         ; its middle
shot_x      = 1
shot_y      = 2         ; 0 when there is none, as for bombs
bomb_x      = 3         ; the newest bomb first
bomb_y      = bomb_x + BOMBS
bomb_aim    = bomb_y + BOMBS
bomb_timer  = 12
fleet_x     = 13        ; of the first column, which wraps round once that is empty
fleet_line  = 14        ; of the top row
fleet_step  = 15        ; 4 or -4
march_timer = 16
raiders     = 17        ; how many are left
columns     = 18        ; a byte each, with a bit for each living raider; bit 0 is the top one
wave        = 24
pause       = 25        ; frames to wait after a death or a wave
cannon_hit  = 26
blast_x     = 27
blast_y     = 28
blast_timer = 29
buttons     = 30
clock       = 31
luck        = 32
digits      = 36        ; of the score, five, highest first
bomb_gap    = 42        ; how far each bomb is to the right of the cannon
shields     = 48        ; the strength of each block
scratch     = 68        ; three bytes
nothing     = 71        ; always 0
; These three are where Space Invaders keeps them.
score       = 34        ; two bytes, in tens of points
lives       = 41        ; spare cannons; -1 when the last is lost
game_over   = 83        ; -1 a moment later

.include "art.s"

.segment "HEADER"
    .byte "NES", $1A, 1, 1

.segment "VECTORS"
    .word frame, power_on, power_on

.segment "CODE"
power_on:
    sei
    lda #$40
    sta SOUND_CLOCK         ; no interrupts from it
    ldx #$FF
    txs
    inx
    stx PPU_CONTROL
    stx PPU_MASK
    txa
:   .repeat 8, page
        sta page * $100, x
    .endrepeat
    inx
    bne :-
    .repeat 3               ; the picture chip takes two whole frames to wake
:       bit PPU_STATUS
        bpl :-
    .endrepeat
    jsr draw_scenery
    jsr new_game
    bit PPU_STATUS
    lda #$80
    sta PPU_CONTROL         ; call `frame` after every picture
idle:
    .repeat 32              ; an emulator gets through a wait sooner if its instructions are slow
        asl nothing
    .endrepeat
    jmp idle

frame:
    jsr draw                ; first, while the picture chip is between pictures
    jsr read_buttons
    jsr play
    lda #0                  ; leave nothing behind that might catch an agent's eye
    .repeat 3, byte
        sta scratch + byte
    .endrepeat
    rti

read_buttons:
    lda #1
    sta JOYPAD
    sta buttons             ; this bit drops out after eight others have come in
    lsr
    sta JOYPAD
:   lda JOYPAD
    lsr
    rol buttons
    bcc :-
    rts

.include "rules.s"
.include "draw.s"
