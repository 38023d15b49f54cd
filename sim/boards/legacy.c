#include "sim/boards/legacy.h"

static void use_pic_register(struct pic *pic, enum pic_register reg, struct board_access *access)
{
    enum pic_chip chip = (enum pic_chip)access->region->unit;
    if (access->is_write) {
        pic_write(pic, chip, reg, (uint8_t)access->value);
    } else {
        access->value = pic_read(pic, chip, reg);
    }
}

void legacy_use_pic(struct pic *pic, struct board_access *access)
{
    use_pic_register(pic, access->offset == 0 ? PIC_COMMAND : PIC_DATA, access);
}

void legacy_use_elcr(struct pic *pic, struct board_access *access)
{
    use_pic_register(pic, PIC_ELCR, access);
}

void legacy_use_pit(struct pit *pit, uint64_t now, struct board_access *access)
{
    uint32_t reg = (uint32_t)access->region->unit + access->offset;
    if (access->is_write) {
        pit_write(pit, now, reg, (uint8_t)access->value);
    } else {
        access->value = pit_read(pit, now, reg);
    }
}

void legacy_use_uart(struct uart16550 *uart, const struct board *board, struct board_access *access)
{
    if (access->is_write || access->offset == UART_DATA) {
        board_use_console(board);
    } else if (uart_read_is_poll(uart, access->offset)) {
        board_poll_console(board);
    }
    if (access->is_write) {
        uart_write(uart, access->offset, (uint8_t)access->value, &board->host->console);
    } else {
        access->value = uart_read(uart, access->offset);
    }
}
