#include "sim/devices/i8259.h"

enum {
    LEVELS = 8,
    NO_LEVEL = LEVELS,
    CASCADE_LEVEL = 2,
    SPURIOUS_LEVEL = 7,

    ICW1 = 0x10,
    ICW1_NEEDS_ICW4 = 0x01,
    ICW1_SINGLE = 0x02,
    ICW2_VECTOR = 0xf8,
    ICW4_AUTO_EOI = 0x02,
    ICW4_SPECIAL_NESTING = 0x10,
    AWAIT_ICW2 = 1 << 2,
    AWAIT_ICW3 = 1 << 3,
    AWAIT_ICW4 = 1 << 4,

    OCW2_LEVEL = 0x07,
    OCW2_EOI = 0x20,
    OCW2_SPECIFIC = 0x40,
    OCW2_ROTATE = 0x80,

    OCW3 = 0x08,
    OCW3_ISR = 0x01,
    OCW3_SELECT_REGISTER = 0x02,
    OCW3_POLL = 0x04,
    OCW3_SPECIAL_MASK = 0x20,
    OCW3_SELECT_MASK_MODE = 0x40,

    POLL_REQUEST = 0x80,

    /* IRQs 0, 1, 2, 8 and 13 are always edge-triggered. */
    MASTER_ELCR_WRITABLE = 0xf8,
    SLAVE_ELCR_WRITABLE = 0xde,
};

static uint8_t bit(uint32_t level)
{
    return (uint8_t)(1U << level);
}

static uint32_t most_urgent(const struct i8259 *chip, uint32_t levels)
{
    if (levels == 0) {
        return NO_LEVEL;
    }
    uint32_t by_priority = (levels | levels << LEVELS) >> chip->top_level;
    return ((uint32_t)__builtin_ctz(by_priority) + chip->top_level) % LEVELS;
}

/* In special mask mode, a masked level holds nothing back and takes no non-specific EOI. */
static uint32_t in_service(const struct i8259 *chip)
{
    return chip->special_mask ? chip->isr & ~(uint32_t)chip->imr : chip->isr;
}

/* The level among `requests` for which the chip would interrupt. */
static uint32_t winner(const struct i8259 *chip, uint32_t requests)
{
    uint32_t unmasked = requests & ~(uint32_t)chip->imr;
    uint32_t blocking = in_service(chip);
    if (chip->special_nesting) {
        blocking &= ~(unmasked & bit(CASCADE_LEVEL));
    }
    uint32_t level = most_urgent(chip, unmasked | blocking);
    return blocking & bit(level) ? NO_LEVEL : level;
}

static void follow_level_inputs(struct i8259 *chip)
{
    chip->irr = (uint8_t)((chip->irr & ~chip->elcr) | (chip->inputs & chip->elcr));
}

static void set_input(struct i8259 *chip, uint32_t level, bool high)
{
    if (high) {
        chip->irr |= (uint8_t)(bit(level) & ~chip->inputs);
        chip->inputs |= bit(level);
    } else {
        chip->inputs &= (uint8_t)~bit(level);
    }
}

static void update_output(struct pic *pic)
{
    struct i8259 *master = &pic->chips[PIC_MASTER];
    struct i8259 *slave = &pic->chips[PIC_SLAVE];
    follow_level_inputs(slave);
    set_input(master, CASCADE_LEVEL, winner(slave, slave->irr) != NO_LEVEL);
    follow_level_inputs(master);
    pic->output = winner(master, master->irr) != NO_LEVEL;
}

static void make_least_urgent(struct i8259 *chip, uint32_t level)
{
    chip->top_level = (uint8_t)((level + 1) % LEVELS);
}

/* Moves the winning request, if there is one, into service. */
static uint32_t accept(struct pic *pic, enum pic_chip which)
{
    struct i8259 *chip = &pic->chips[which];
    uint32_t level = winner(chip, chip->irr);
    if (level == NO_LEVEL) {
        return NO_LEVEL;
    }
    chip->irr &= (uint8_t)~bit(level);
    if (!chip->auto_eoi) {
        chip->isr |= bit(level);
    } else if (chip->rotate_on_auto_eoi) {
        make_least_urgent(chip, level);
    }
    if (which == PIC_SLAVE) {
        /* INT falls during the acknowledge, so the slave's next request is a new edge. */
        set_input(&pic->chips[PIC_MASTER], CASCADE_LEVEL, false);
    }
    return level;
}

void pic_reset(struct pic *pic)
{
    *pic = (struct pic){
        .chips = {{.imr = 0xff, .vector_base = 0x08}, {.imr = 0xff, .vector_base = 0x70}},
    };
}

uint8_t pic_acknowledge(struct pic *pic)
{
    enum pic_chip which = PIC_MASTER;
    uint32_t level = accept(pic, which);
    if (level == CASCADE_LEVEL) {
        which = PIC_SLAVE;
        level = accept(pic, which);
    }
    update_output(pic);
    return (uint8_t)(pic->chips[which].vector_base | (level == NO_LEVEL ? SPURIOUS_LEVEL : level));
}

void pic_set_irq(struct pic *pic, uint32_t irq, bool level)
{
    set_input(&pic->chips[irq / LEVELS], irq % LEVELS, level);
    update_output(pic);
}

bool pic_is_masked(const struct pic *pic, uint32_t irq)
{
    return pic->chips[PIC_MASTER].imr & bit(irq);
}

bool pic_would_raise_output(const struct pic *pic, uint32_t irq)
{
    return !pic->output && winner(&pic->chips[PIC_MASTER], bit(irq)) != NO_LEVEL;
}

uint8_t pic_read(struct pic *pic, enum pic_chip which, enum pic_register reg)
{
    struct i8259 *chip = &pic->chips[which];
    if (reg == PIC_ELCR) {
        return chip->elcr;
    }
    if (chip->poll) {
        chip->poll = false;
        uint32_t level = accept(pic, which);
        update_output(pic);
        return level == NO_LEVEL ? 0 : (uint8_t)(POLL_REQUEST | level);
    }
    if (reg == PIC_DATA) {
        return chip->imr;
    }
    return chip->read_isr ? chip->isr : chip->irr;
}

static void write_icw1(struct i8259 *chip, uint8_t value)
{
    /* An edge-triggered input that is already high has to fall and rise again. */
    *chip = (struct i8259){
        .inputs = chip->inputs,
        .elcr = chip->elcr,
        .vector_base = chip->vector_base,
        .awaited_icw = (uint8_t)(AWAIT_ICW2 | (value & ICW1_SINGLE ? 0 : AWAIT_ICW3) |
                                 (value & ICW1_NEEDS_ICW4 ? AWAIT_ICW4 : 0)),
    };
}

static void write_data(struct i8259 *chip, enum pic_chip which, uint8_t value)
{
    uint8_t word = (uint8_t)(chip->awaited_icw & -chip->awaited_icw);
    chip->awaited_icw ^= word;
    if (word == 0) {
        chip->imr = value;
    } else if (word == AWAIT_ICW2) {
        chip->vector_base = value & ICW2_VECTOR;
    } else if (word == AWAIT_ICW4) {
        chip->auto_eoi = value & ICW4_AUTO_EOI;
        chip->special_nesting = which == PIC_MASTER && (value & ICW4_SPECIAL_NESTING);
    }
}

static void write_ocw2(struct i8259 *chip, uint8_t value)
{
    if (!(value & (OCW2_EOI | OCW2_SPECIFIC))) {
        chip->rotate_on_auto_eoi = value & OCW2_ROTATE;
        return;
    }
    uint32_t level =
        value & OCW2_SPECIFIC ? value & OCW2_LEVEL : most_urgent(chip, in_service(chip));
    if (level == NO_LEVEL) {
        return;
    }
    if (value & OCW2_EOI) {
        chip->isr &= (uint8_t)~bit(level);
    }
    if (value & OCW2_ROTATE) {
        make_least_urgent(chip, level);
    }
}

static void write_ocw3(struct i8259 *chip, uint8_t value)
{
    chip->poll = value & OCW3_POLL;
    if (value & OCW3_SELECT_REGISTER) {
        chip->read_isr = value & OCW3_ISR;
    }
    if (value & OCW3_SELECT_MASK_MODE) {
        chip->special_mask = value & OCW3_SPECIAL_MASK;
    }
}

void pic_write(struct pic *pic, enum pic_chip which, enum pic_register reg, uint8_t value)
{
    struct i8259 *chip = &pic->chips[which];
    if (reg == PIC_ELCR) {
        chip->elcr = value & (which == PIC_MASTER ? MASTER_ELCR_WRITABLE : SLAVE_ELCR_WRITABLE);
    } else if (reg == PIC_DATA) {
        write_data(chip, which, value);
    } else if (value & ICW1) {
        write_icw1(chip, value);
    } else if (value & OCW3) {
        write_ocw3(chip, value);
    } else {
        write_ocw2(chip, value);
    }
    update_output(pic);
}
