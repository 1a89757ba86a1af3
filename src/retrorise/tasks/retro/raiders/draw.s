; Putting the game on the screen. The fleet, the shields and the words are background tiles.

SCREEN     = $2000
COLOUR_MAP = $23C0
PALETTES   = $3F00
HIDDEN     = $F8        ; a height below the screen

.macro go_to address
    lda #>(address)
    sta PPU_AT
    lda #<(address)
    sta PPU_AT
.endmacro

.macro write_tiles first, count
    .repeat count, tile
        lda #first + tile
        sta PPU_DATA
    .endrepeat
.endmacro

.macro fill count, tile
    lda #tile
    ldx #count
:   sta PPU_DATA
    dex
    bne :-
.endmacro

draw_scenery:
    go_to PALETTES
    ldx #0
:   lda palettes, x
    sta PPU_DATA
    inx
    cpx #32
    bne :-
    go_to SCREEN
    .repeat 4
        fill GROUND_LINE * 8, BLANK
    .endrepeat
    ldx #0
:   txa                     ; four lines: the crust, then rock
    and #3
    cpx #32
    bcc :+
    txa
    lsr
    lsr
    lsr
    lsr
    lsr
    sta scratch
    txa
    adc scratch
    and #3
    ora #4
:   clc
    adc #GROUND
    sta PPU_DATA
    inx
    bpl :--
    fill 40, %00000000      ; the colour map: the second palette from the shields down
    fill 8, %01010000
    fill 16, %01010101
    go_to SCREEN + STATUS_LINE * 32 + 2
    write_tiles WORD_SCORE, 5
    go_to SCREEN + STATUS_LINE * 32 + 17
    write_tiles WORD_WAVE, 4
    lda #HIDDEN
    ldx #0
:   sta SPRITE_DATA
    inx
    bne :-
    rts

; There is time for only so much between two pictures, so the parts take turns.
draw:
    bit PPU_STATUS
    jsr draw_sprites
    jsr draw_row
    lda clock
    lsr
    bcs :+
    jsr draw_shields
    jmp :++
:   jsr draw_status
:   lda #0
    sta PPU_AT
    sta PPU_AT
    sta PPU_SCROLL
    sta PPU_SCROLL
    lda #%00011110          ; show tiles and sprites
    sta PPU_MASK
    rts

; One sprite, with its top at Y (0 hides it) less `up`, and its left edge at `middle` less `left`.
.macro sprite tile, palette, middle, left, up
    tya
    sec
    sbc #up + 1
    sta SPRITE_DATA
    lda tile
    sta SPRITE_DATA
    lda #palette
    sta SPRITE_DATA
    lda middle
    sec
    sbc #left
    sta SPRITE_DATA
.endmacro

draw_sprites:
    lda #0
    sta SPRITE_AT
    ldy #CANNON_Y
    ldx #CANNON
    lda cannon_hit
    beq :+
    ldx #BLAST
:   stx scratch
    sprite scratch, 0, cannon_x, 8, 0
    inc scratch
    sprite scratch, 0, cannon_x, 0, 0
    ldy shot_y
    sprite #SHOT, 0, shot_x, 4, 0
    .repeat BOMBS, bomb
        ldy bomb_y + bomb
        sprite #BOMB, 1, bomb_x + bomb, 4, 7
    .endrepeat
    ldy blast_timer
    beq :+
    ldy blast_y
:   sprite #BLAST, 1, blast_x, 8, 0
    sprite #BLAST + 1, 1, blast_x, 0, 0
    lda #0
    sta SPRITE_AT
    rts

; Go to tile Y of line A.
go_to_tile:
    lsr
    ror scratch + 2
    lsr
    ror scratch + 2
    lsr
    ror scratch + 2
    ora #>SCREEN
    sta PPU_AT
    lda scratch + 2
    and #$E0
    sta scratch + 2
    tya
    ora scratch + 2
    sta PPU_AT
    rts

; One row of the fleet. It wipes its own line and the one above, where it may just have been.
draw_row:
    line = scratch
    tile = scratch + 1
    lda clock
    and #ROWS - 1
    asl
    adc fleet_line
    cmp #SHIELD_LINE
    bcc :+
    rts
:   sta line
    sbc #0                  ; the carry is clear, so this takes 1 away
    ldy #0
    jsr go_to_tile
    lda #BLANK
    .repeat 64
        sta PPU_DATA
    .endrepeat
    lda clock
    and #ROWS - 1
    tay
    lda fleet_x
    and #4                  ; a second pose stands half a tile further right
    lsr
    adc row_tiles, y
    sta tile
    ldx #COLUMNS - 1
@column:
    lda clock
    and #ROWS - 1
    tay
    lda row_bits, y
    and columns, x
    beq @next
    lda fleet_x
    clc
    adc column_offsets, x
    lsr
    lsr
    lsr
    tay
    lda line
    jsr go_to_tile
    ldy tile
    sty PPU_DATA
    iny
    sty PPU_DATA
@next:
    dex
    bpl @column
    rts

row_tiles: .byte MOTH, LANTERN, BEETLE, SKIFF

draw_shields:
    go_to SCREEN + SHIELD_LINE * 32 + SHIELD_LEFT
    .repeat SHIELD_SPAN, block
        lda shields + block ; a block's strength is also its tile
        sta PPU_DATA
    .endrepeat
    lda lives
    bpl :+
    go_to SCREEN + NOTICE_LINE * 32 + 12
    write_tiles WORDS_GAME_OVER, 8
:   rts

draw_status:
    go_to SCREEN + STATUS_LINE * 32 + 8
    clc
    .repeat 5, digit
        lda digits + digit
        adc #DIGITS
        sta PPU_DATA
    .endrepeat
    write_tiles DIGITS, 1
    go_to SCREEN + STATUS_LINE * 32 + 22
    lda wave
    ldx #DIGITS
:   cmp #10
    bcc :+
    sbc #10
    inx
    bne :-
:   stx PPU_DATA
    adc #DIGITS
    sta PPU_DATA
    go_to SCREEN + STATUS_LINE * 32 + 28
    .repeat 2, spare
        ldx #BLANK
        lda lives
        cmp #spare + 1
        bmi :+
        ldx #SPARE_CANNON
:       stx PPU_DATA
    .endrepeat
    rts

palettes:
    .byte $0F, $2C, $28, $30    ; the sky: cyan, amber, white
    .byte $0F, $03, $13, $33    ; shields and ground: violets
    .res 8, $0F
    .byte $0F, $2A, $3A, $30    ; the cannon and its shot: greens
    .byte $0F, $26, $37, $30    ; bombs and blasts: embers
    .res 8, $0F
