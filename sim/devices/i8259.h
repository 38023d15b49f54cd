/* Two Intel 8259A interrupt controllers, cascaded through IR2, with the PIIX chipset's ELCR.
 *
 * Chosen: an edge stays latched until it is acknowledged, even if the input falls again. As on
 * the PIIX, ELCR takes the place of ICW1's level bit. ICW1 also clears ISR.
 *
 * Left out: 8080 mode, buffered mode, and any other wiring than the PC's (ICW3 is ignored). */
#ifndef SIM_DEVICES_I8259_H
#define SIM_DEVICES_I8259_H

#include <stdbool.h>
#include <stdint.h>

enum pic_chip {
    PIC_MASTER,
    PIC_SLAVE,
};

enum pic_register {
    PIC_COMMAND,
    PIC_DATA,
    PIC_ELCR,
};

struct i8259 {
    uint8_t inputs;
    uint8_t irr;
    uint8_t isr;
    uint8_t imr;
    uint8_t elcr;
    uint8_t vector_base;
    uint8_t top_level;   /* the level with the highest priority */
    uint8_t awaited_icw; /* bit N: ICWN has yet to be written */
    bool auto_eoi;
    bool rotate_on_auto_eoi;
    bool special_nesting;
    bool special_mask;
    bool read_isr;
    bool poll;
};

struct pic {
    struct i8259 chips[2];
    bool output; /* the master's INT pin */
};

/* As a BIOS leaves them: at vectors 0x08 and 0x70, here with every input masked. */
void pic_reset(struct pic *pic);

uint8_t pic_read(struct pic *pic, enum pic_chip which, enum pic_register reg);
void pic_write(struct pic *pic, enum pic_chip which, enum pic_register reg, uint8_t value);
void pic_set_irq(struct pic *pic, uint32_t irq, bool level);

/* Returns the vector. With no request left, that is level 7's, and ISR stays as it is. */
uint8_t pic_acknowledge(struct pic *pic);

/* For the master's inputs, 0 to 7. */
bool pic_is_masked(const struct pic *pic, uint32_t irq);
bool pic_would_raise_output(const struct pic *pic, uint32_t irq);

#endif
