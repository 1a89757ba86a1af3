; What happens in a frame.

CANNON_SPEED = 2
SHOT_SPEED   = 4
BOMB_SPEED   = 2
REACH        = 8        ; a bomb this near to the cannon's middle destroys it
PAUSE        = 40

new_game:
    lda #2
    sta lives
    lda #96
    sta cannon_x
new_wave:
    inc wave
    lda #COLUMNS * ROWS
    sta raiders
    lda #(1 << ROWS) - 1
    ldx #COLUMNS - 1
:   sta columns, x
    dex
    bpl :-
    ldx #SHIELD_SPAN - 1
:   txa
    and #4                  ; set in the gaps
    bne :+
    lda #3
    sta shields, x
:   dex
    bpl :--
    lda #64
    sta fleet_x
    lda #4
    sta fleet_step
    sta march_timer
    jsr difficulty
    lda first_lines, y
    sta fleet_line
    lda bomb_intervals, y
    sta bomb_timer
    rts

; Y = the wave's place in these tables.
difficulty:
    ldy wave
    dey
    cpy #8
    bcc :+
    ldy #7
:   rts
first_lines:    .byte FLEET_LINE, FLEET_LINE, 8, 8, 9, 10, 11, 12
bomb_intervals: .byte 48, 44, 40, 36, 32, 28, 24, 20

play:
    inc clock
    lda luck                ; 5 × luck + 1, stirred by the player
    asl
    asl
    sec
    adc luck
    clc
    adc buttons
    sta luck
    lda blast_timer
    beq :+
    dec blast_timer
:   lda game_over
    bne wait_for_start
    lda pause
    bne wait
    jsr move_cannon
    jsr move_shot
    lda raiders
    beq start_pause
    jsr march
    jsr drop_bomb
    jsr move_bombs
    lda cannon_hit
    beq done
    lda lives
    bmi start_pause         ; the fleet has landed
    dec lives
start_pause:
    lda #PAUSE
    sta pause
    lda #0
    sta shot_y
    ldx #BOMBS - 1
:   jsr remove_bomb
    dex
    bpl :-
done:
    rts

wait:
    dec pause
    bne done
    lda lives
    bpl :+
    sta game_over
    rts
:   lda #0
    sta cannon_hit
    lda raiders
    bne done
    jmp new_wave

wait_for_start:
    lda buttons
    and #BUTTON_START
    beq done
    jmp power_on

move_cannon:
    ldx cannon_x
    lda buttons
    and #BUTTON_LEFT
    beq :+
    cpx #LEFT_WALL + 8 + CANNON_SPEED
    bcc :+
    .repeat CANNON_SPEED
        dex
    .endrepeat
:   lda buttons
    and #BUTTON_RIGHT
    beq :+
    cpx #RIGHT_WALL - 8
    bcs :+
    .repeat CANNON_SPEED
        inx
    .endrepeat
:   stx cannon_x
    rts

; There is one shot at a time, so a miss costs the time that it takes to leave the sky.
move_shot:
    lda shot_y
    bne @fly
    lda buttons
    and #BUTTON_A
    beq @done
    lda cannon_x
    sta shot_x
    lda #CANNON_Y
@fly:
    sec
    sbc #SHOT_SPEED
    sta shot_y
    cmp #(NOTICE_LINE + 1) * 8
    bcc @spent
    ldy shot_x
    jsr strike_shield
    bcs @spent
    jsr strike_raider
    bcc @done
@spent:
    lda #0
    sta shot_y
@done:
    rts

; Chip the shield at height A and x = Y. Sets the carry if there was one. Keeps X.
strike_shield:
    lsr
    lsr
    lsr
    cmp #SHIELD_LINE
    bne missed
    tya
    lsr
    lsr
    lsr
    sec
    sbc #SHIELD_LEFT
    cmp #SHIELD_SPAN
    bcs missed
    tay
    lda shields, y
    beq missed
    sec
    sbc #1
    sta shields, y
    rts
missed:
    clc
    rts

; Destroy the raider at the shot's tip. Sets the carry if there was one.
strike_raider:
    lda shot_y
    lsr
    lsr
    lsr
    sec
    sbc fleet_line
    lsr
    bcs missed              ; between two rows
    cmp #ROWS
    bcs missed
    tay
    lda shot_x
    sec
    sbc fleet_x
    clc
    adc #1                  ; the shot is two pixels wide
    ldx #0
:   cmp #SPACING
    bcc :+
    sbc #SPACING
    inx
    bne :-
:   cmp #WIDTH + 2
    bcs missed
    cpx #COLUMNS
    bcs missed
    lda row_bits, y
    and columns, x
    beq missed
    eor columns, x
    sta columns, x
    dec raiders
    jsr column_middle
    sta blast_x
    lda shot_y
    and #$F8
    sta blast_y
    lda #10
    sta blast_timer
:   jsr add_ten_points      ; 40 for the top row, down to 10 for the bottom one
    iny
    cpy #ROWS
    bne :-
    rts

add_ten_points:
    inc score
    bne :+
    inc score + 1
:   ldx #4
:   inc digits, x
    lda digits, x
    cmp #10
    bne :+
    lda #0
    sta digits, x
    dex
    bpl :-
:   rts

; A = the x of the middle of column X.
column_middle:
    lda fleet_x
    clc
    adc column_offsets, x
    clc
    adc #WIDTH / 2
    rts

; A = the line of the lowest raider in column X.
lowest_line:
    ldy columns, x
    lda lowest_rows, y
    asl
    adc fleet_line
    rts

row_bits:       .byte 1, 2, 4, 8
lowest_rows:    .byte 0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3
column_offsets: .repeat COLUMNS, column
                    .byte column * SPACING
                .endrepeat

; The fewer they are, the faster they go. At a wall they turn and come down a line.
march:
    dec march_timer
    bne @done
    lda raiders
    lsr
    clc
    adc #ROWS               ; `draw` needs a frame for each row
    sta march_timer
    ldx #COLUMNS - 1
@column:
    lda columns, x
    beq :+
    jsr column_middle
    clc
    adc fleet_step
    cmp #LEFT_WALL + WIDTH / 2
    bcc descend
    cmp #RIGHT_WALL - WIDTH / 2 + 1
    bcs descend
:   dex
    bpl @column
    lda fleet_x
    clc
    adc fleet_step
    sta fleet_x
@done:
    rts

descend:
    lda #0
    sec
    sbc fleet_step
    sta fleet_step
    inc fleet_line
    ldx #COLUMNS - 1
@column:
    lda columns, x
    beq :+
    jsr lowest_line
    cmp #SHIELD_LINE - 1
    bcc :+
    lda #<-1                ; they have landed, and no spare cannon will help
    sta lives
    sta cannon_hit
:   dex
    bpl @column
    rts

; Three times in four the column nearest to the cannon drops it, and otherwise any column.
drop_bomb:
    near    = scratch
    least   = scratch + 1
    dropper = scratch + 2
    dec bomb_timer
    beq :+
    rts
:   jsr difficulty
    lda bomb_intervals, y
    sta bomb_timer
    ldy cannon_x
    lda luck
    and #%00011000
    bne :+
    ldy luck
:   sty near
    lda #255
    sta least
    ldx #COLUMNS - 1
@column:
    lda columns, x
    beq @next
    jsr column_middle
    sec
    sbc near
    bcs :+
    eor #$FF                ; the distance, whichever side it is on
    adc #1
:   cmp least
    bcs @next
    sta least
    stx dropper
@next:
    dex
    bpl @column
    ldx #BOMBS - 1          ; the oldest has landed by now
:   lda bomb_x - 1, x
    sta bomb_x, x
    lda bomb_y - 1, x
    sta bomb_y, x
    lda bomb_aim - 1, x
    sta bomb_aim, x
    dex
    bne :-
    ldx dropper
    jsr column_middle
    sta bomb_x
    jsr lowest_line
    asl
    asl
    asl
    adc #12
    sta bomb_y
    lda cannon_x
    sta bomb_aim
    rts

move_bombs:
    ldx #BOMBS - 1
@bomb:
    lda bomb_y, x
    beq @spent
    lda bomb_x, x
    cmp bomb_aim, x
    beq @fall
    inc bomb_x, x
    bcc @fall
    dec bomb_x, x
    dec bomb_x, x
@fall:
    lda bomb_y, x
    clc
    adc #BOMB_SPEED
    sta bomb_y, x
    cmp #GROUND_LINE * 8
    bcs @spent
    ldy bomb_x, x
    jsr strike_shield
    bcs @spent
    lda bomb_x, x
    sec
    sbc cannon_x
    sta bomb_gap, x
    clc
    adc #REACH
    cmp #2 * REACH + 1
    bcs @next
    lda bomb_y, x
    cmp #CANNON_Y + 2
    bcc @next
    lda #1
    sta cannon_hit
@spent:
    jsr remove_bomb
@next:
    dex
    bpl @bomb
    rts

remove_bomb:
    lda #0
    sta bomb_x, x
    sta bomb_y, x
    sta bomb_aim, x
    sta bomb_gap, x
    rts
