#include "tools/dev/fuzz/fuzz.h"

#include "pmusim/debug.h"

#include <libelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EM_AVR32_LINUX = 0x18ad };

static const struct {
    const char *name;
    const char *guests; /* with a blank after each */
} machines[] = {
#define MACHINE(name, guests, ...) {name, guests " "},
#include "sim/machines/machines.def"
#undef MACHINE
};

/* Where code goes, for each guest architecture that a machine names first. */
static const struct place {
    const char *guests;
    uint16_t elf_machine;
    uint8_t byte_order;
    bool is_64_bit;
    uint32_t address;
} places[] = {
    {"bfin ", EM_BLACKFIN, ELFDATA2LSB, false, 0x1000},
    {"avr32 ", EM_AVR32_LINUX, ELFDATA2MSB, false, 0x90000000},
    {"mips ", EM_MIPS, ELFDATA2MSB, false, 0x80000000},
    {"arm ", EM_ARM, ELFDATA2LSB, false, 0x60000000},
    {"aarch64 ", EM_AARCH64, ELFDATA2LSB, true, 0x40020000},
    {"riscv64 ", EM_RISCV, ELFDATA2LSB, true, 0x80000000},
    {"riscv32 ", EM_RISCV, ELFDATA2LSB, false, 0x80000000},
    {"x86 ", EM_386, ELFDATA2LSB, false, 0x1000},
};

const char *machine_for(size_t number)
{
    return machines[number % (sizeof machines / sizeof machines[0])].name;
}

static const struct place *place_on(const char *machine)
{
    size_t row = 0;
    bool is_known = pmusim_find_machine(machine, &row, &(struct pmusim_error){0});
    for (size_t i = 0; is_known && i < sizeof places / sizeof places[0]; i++) {
        if (strncmp(machines[row].guests, places[i].guests, strlen(places[i].guests)) == 0) {
            return &places[i];
        }
    }
    fprintf(stderr, "tools/dev/fuzz/fuzz.c has no place for the code of machine %s\n", machine);
    abort();
}

int file_of(const void *bytes, size_t size)
{
    int descriptor = memfd_create("input", 0);
    if (write(descriptor, bytes, size) != (ssize_t)size) {
        abort();
    }
    return descriptor;
}

/* Makes `descriptor` a file that has the headers, with words of so many bits. */
#define WRITE_HEADERS(bits)                                                                     \
    do {                                                                                        \
        struct {                                                                                \
            Elf##bits##_Ehdr file;                                                              \
            Elf##bits##_Phdr segment;                                                           \
        } headers = {                                                                           \
            {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS##bits, place->byte_order, \
                         EV_CURRENT},                                                           \
             .e_type = ET_EXEC,                                                                 \
             .e_machine = place->elf_machine,                                                   \
             .e_version = EV_CURRENT,                                                           \
             .e_entry = place->address,                                                         \
             .e_phoff = sizeof headers.file,                                                    \
             .e_ehsize = sizeof headers.file,                                                   \
             .e_phentsize = sizeof headers.segment,                                             \
             .e_phnum = 1},                                                                     \
            {.p_type = PT_LOAD,                                                                 \
             .p_offset = sizeof headers,                                                        \
             .p_vaddr = place->address,                                                         \
             .p_paddr = place->address,                                                         \
             .p_filesz = (uint32_t)size,                                                        \
             .p_memsz = (uint32_t)size + 4,                                                     \
             .p_flags = PF_R | PF_W | PF_X,                                                     \
             .p_align = 1},                                                                     \
        };                                                                                      \
        Elf_Data parts[] = {                                                                    \
            {&headers.file, ELF_T_EHDR, EV_CURRENT, sizeof headers.file, 0, 0},                 \
            {&headers.segment, ELF_T_PHDR, EV_CURRENT, sizeof headers.segment, 0, 0}};          \
        elf##bits##_xlatetof(&parts[0], &parts[0], place->byte_order);                          \
        elf##bits##_xlatetof(&parts[1], &parts[1], place->byte_order);                          \
        descriptor = file_of(&headers, sizeof headers);                                         \
    } while (0)

int guest_of(const char *machine, const uint8_t *code, size_t size)
{
    const struct place *place = place_on(machine);
    int descriptor = -1;
    if (place->is_64_bit) {
        WRITE_HEADERS(64);
    } else {
        WRITE_HEADERS(32);
    }
    if (write(descriptor, code, size) != (ssize_t)size) {
        abort();
    }
    return descriptor;
}

struct pmusim *machine_of(struct pmusim_options options, const uint8_t *code, size_t size)
{
    const struct pmusim_file file = {"guest", guest_of(options.machine, code, size)};
    options.guest = file.name;
    options.files = &file;
    options.file_count = 1;
    options.memory = 1 << 20;
    struct pmusim_error error;
    struct pmusim *made = pmusim_create(&options, &error);
    if (made == NULL) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    close(file.descriptor);
    return made;
}

bool machines_agree(struct pmusim *first, struct pmusim *second)
{
    struct pmusim_stats stats[2];
    pmusim_stats(first, &stats[0]);
    pmusim_stats(second, &stats[1]);
    bool agree = pmusim_time(first) == pmusim_time(second) &&
                 memcmp(&stats[0].totals, &stats[1].totals,
                        PMUSIM_FIRST_ON_DEMAND_EVENT * sizeof stats[0].totals.count[0]) == 0;
    struct pmusim_register found[2];
    for (size_t i = 0;
         pmusim_read_register(first, i, &found[0]) && pmusim_read_register(second, i, &found[1]);
         i++) {
        agree &= memcmp(found[0].value, found[1].value, sizeof found[0].value) == 0;
    }
    return agree;
}
