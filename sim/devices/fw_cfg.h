/* QEMU's firmware configuration device, as far as test kernels use it: a key selects an item, whose
 * bytes are then read one by one. It has no DMA and no files, and an unknown item reads as zeros.
 */
#ifndef SIM_DEVICES_FW_CFG_H
#define SIM_DEVICES_FW_CFG_H

#include <stdint.h>

struct fw_cfg {
    uint64_t unread; /* of the selected item, lowest byte first */
};

void fw_cfg_select(struct fw_cfg *device, uint16_t key, uint64_t ram_size, uint32_t cpu_count);
uint8_t fw_cfg_read(struct fw_cfg *device);

#endif
