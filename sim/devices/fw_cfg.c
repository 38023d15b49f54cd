#include "sim/devices/fw_cfg.h"

enum {
    KEY_SIGNATURE = 0x00,
    KEY_FEATURES = 0x01,
    KEY_RAM_SIZE = 0x03,
    KEY_CPUS = 0x05,
    KEY_MAX_CPUS = 0x0f,
};

#define SIGNATURE 0x554d4551U /* "QEMU" */

void fw_cfg_select(struct fw_cfg *device, uint16_t key, uint64_t ram_size, uint32_t cpu_count)
{
    switch (key) {
    case KEY_SIGNATURE:
        device->unread = SIGNATURE;
        break;
    case KEY_RAM_SIZE:
        device->unread = ram_size;
        break;
    case KEY_FEATURES: /* the port interface alone */
        device->unread = 1;
        break;
    case KEY_CPUS:
    case KEY_MAX_CPUS:
        device->unread = cpu_count;
        break;
    default:
        device->unread = 0;
        break;
    }
}

uint8_t fw_cfg_read(struct fw_cfg *device)
{
    uint8_t byte = (uint8_t)device->unread;
    device->unread >>= 8;
    return byte;
}
