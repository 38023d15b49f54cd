#include "sim/devices/i8259.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { NORMAL = 0x01, AUTO_EOI = 0x03, SPECIAL_NESTING = 0x11, EOI = 0x20 };

/* At vectors 0x20 and 0x28, with nothing masked. */
static struct pic make_pic(uint8_t icw4)
{
    struct pic pic;
    pic_reset(&pic);
    for (enum pic_chip chip = PIC_MASTER; chip <= PIC_SLAVE; chip++) {
        pic_write(&pic, chip, PIC_COMMAND, 0x11);
        pic_write(&pic, chip, PIC_DATA, chip == PIC_MASTER ? 0x20 : 0x28);
        pic_write(&pic, chip, PIC_DATA, chip == PIC_MASTER ? 0x04 : 0x02);
        pic_write(&pic, chip, PIC_DATA, icw4);
    }
    return pic;
}

static void pulse(struct pic *pic, uint32_t irq)
{
    pic_set_irq(pic, irq, true);
    pic_set_irq(pic, irq, false);
}

static void command(struct pic *pic, uint8_t value)
{
    pic_write(pic, PIC_MASTER, PIC_COMMAND, value);
}

static uint8_t isr(struct pic *pic, enum pic_chip chip)
{
    pic_write(pic, chip, PIC_COMMAND, 0x0b);
    return pic_read(pic, chip, PIC_COMMAND);
}

static void masked_request_waits_in_irr(void **state)
{
    (void)state;
    struct pic pic;
    pic_reset(&pic);
    pulse(&pic, 4);
    assert_false(pic.output);
    assert_int_equal(pic_read(&pic, PIC_MASTER, PIC_COMMAND), 0x10);
    pic_write(&pic, PIC_MASTER, PIC_DATA, 0xef);
    assert_true(pic.output);
    assert_int_equal(pic_acknowledge(&pic), 0x0c);
}

static void single_mode_without_icw4_takes_only_icw2(void **state)
{
    (void)state;
    struct pic pic = make_pic(NORMAL);
    command(&pic, 0x12);
    pic_write(&pic, PIC_MASTER, PIC_DATA, 0x47);
    pic_write(&pic, PIC_MASTER, PIC_DATA, 0xfd);
    assert_int_equal(pic_read(&pic, PIC_MASTER, PIC_DATA), 0xfd);
    pulse(&pic, 1);
    assert_int_equal(pic_acknowledge(&pic), 0x41);
}

static void only_a_higher_priority_nests(void **state)
{
    (void)state;
    struct pic pic = make_pic(NORMAL);
    pulse(&pic, 4);
    assert_int_equal(pic_acknowledge(&pic), 0x24);
    pulse(&pic, 4);
    pulse(&pic, 5);
    assert_false(pic.output);
    pulse(&pic, 0);
    assert_int_equal(pic_acknowledge(&pic), 0x20);
    command(&pic, 0x64);
    assert_int_equal(isr(&pic, PIC_MASTER), 0x01);
    command(&pic, EOI);
    assert_int_equal(pic_acknowledge(&pic), 0x24);
}

static void slave_request_is_in_service_on_both_chips(void **state)
{
    (void)state;
    struct pic pic = make_pic(NORMAL);
    pulse(&pic, 3);
    pulse(&pic, 12);
    assert_int_equal(pic_acknowledge(&pic), 0x2c);
    assert_int_equal(isr(&pic, PIC_MASTER), 0x04);
    assert_int_equal(isr(&pic, PIC_SLAVE), 0x10);
    pulse(&pic, 9);
    assert_false(pic.output);
}

static void special_nesting_lets_the_slave_nest(void **state)
{
    (void)state;
    struct pic pic = make_pic(SPECIAL_NESTING);
    pulse(&pic, 12);
    pic_acknowledge(&pic);
    pulse(&pic, 3);
    assert_false(pic.output);
    pulse(&pic, 9);
    assert_int_equal(pic_acknowledge(&pic), 0x29);
}

static void auto_eoi_leaves_nothing_in_service(void **state)
{
    (void)state;
    struct pic pic = make_pic(AUTO_EOI);
    pulse(&pic, 9);
    pulse(&pic, 10);
    assert_int_equal(pic_acknowledge(&pic), 0x29);
    assert_int_equal(pic_acknowledge(&pic), 0x2a);
    assert_int_equal(isr(&pic, PIC_MASTER), 0);
}

static void rotation_makes_a_level_the_least_urgent(void **state)
{
    (void)state;
    static const struct {
        uint8_t icw4, before, after;
    } ways[] = {
        {NORMAL, 0x40, 0xa0}, {NORMAL, 0x40, 0xe4}, {NORMAL, 0xc4, EOI}, {AUTO_EOI, 0x80, 0x40}};
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        struct pic pic = make_pic(ways[i].icw4);
        command(&pic, ways[i].before);
        pulse(&pic, 4);
        pic_acknowledge(&pic);
        command(&pic, ways[i].after);
        pulse(&pic, 0);
        pulse(&pic, 4);
        pulse(&pic, 5);
        assert_int_equal(pic_acknowledge(&pic), 0x25);
    }
}

static void special_mask_admits_lower_priorities(void **state)
{
    (void)state;
    struct pic pic = make_pic(NORMAL);
    pulse(&pic, 1);
    pic_acknowledge(&pic);
    pulse(&pic, 6);
    pic_write(&pic, PIC_MASTER, PIC_DATA, 0x02);
    assert_false(pic.output);
    command(&pic, 0x68);
    assert_int_equal(pic_acknowledge(&pic), 0x26);
    command(&pic, EOI);
    assert_int_equal(isr(&pic, PIC_MASTER), 0x02);
}

static void poll_acknowledges_once(void **state)
{
    (void)state;
    struct pic pic = make_pic(NORMAL);
    pulse(&pic, 5);
    command(&pic, 0x0c);
    assert_int_equal(pic_read(&pic, PIC_MASTER, PIC_COMMAND), 0x85);
    assert_int_equal(isr(&pic, PIC_MASTER), 0x20);
    command(&pic, 0x0c);
    assert_int_equal(pic_read(&pic, PIC_MASTER, PIC_COMMAND), 0);
}

static void only_a_level_triggered_input_asks_again(void **state)
{
    (void)state;
    struct pic pic = make_pic(AUTO_EOI);
    pic_set_irq(&pic, 4, true);
    pic_acknowledge(&pic);
    pic_set_irq(&pic, 4, true);
    assert_false(pic.output);
    pic_write(&pic, PIC_MASTER, PIC_ELCR, 0xff);
    assert_int_equal(pic_read(&pic, PIC_MASTER, PIC_ELCR), 0xf8);
    assert_int_equal(pic_acknowledge(&pic), 0x24);
    assert_true(pic.output);
    pic_set_irq(&pic, 4, false);
    assert_false(pic.output);
}

static void vanished_request_gives_level_seven_without_isr(void **state)
{
    (void)state;
    struct pic pic = make_pic(NORMAL);
    assert_int_equal(pic_acknowledge(&pic), 0x27);
    assert_int_equal(isr(&pic, PIC_MASTER), 0);
    pulse(&pic, 9);
    pic_write(&pic, PIC_SLAVE, PIC_DATA, 0xff);
    assert_int_equal(pic_acknowledge(&pic), 0x2f);
    assert_int_equal(isr(&pic, PIC_MASTER), 0x04);
    assert_int_equal(isr(&pic, PIC_SLAVE), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_request_waits_in_irr),
        cmocka_unit_test(single_mode_without_icw4_takes_only_icw2),
        cmocka_unit_test(only_a_higher_priority_nests),
        cmocka_unit_test(slave_request_is_in_service_on_both_chips),
        cmocka_unit_test(special_nesting_lets_the_slave_nest),
        cmocka_unit_test(auto_eoi_leaves_nothing_in_service),
        cmocka_unit_test(rotation_makes_a_level_the_least_urgent),
        cmocka_unit_test(special_mask_admits_lower_priorities),
        cmocka_unit_test(poll_acknowledges_once),
        cmocka_unit_test(only_a_level_triggered_input_asks_again),
        cmocka_unit_test(vanished_request_gives_level_seven_without_isr),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
