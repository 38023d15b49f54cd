/* Usage: pmusim-unhooked WORKLOAD.elf
 *
 * Runs a benchmark workload's rounds on Unicorn with nothing to count them, which is the most that
 * this design could reach. The TLB is filled as the engine does it, or stores would crawl. */
#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unicorn/unicorn.h>

enum { RAM_BYTES = 64 << 20, PAGE_BYTES = 4096 };

struct target {
    uint16_t elf_machine;
    uc_arch arch;
    uc_mode mode;
    int model;
    int stack_pointer;
    int link; /* or 0, if a call pushes its return address and its argument */
    int argument;
    int result;
};

static const struct target targets[] = {
    {EM_386, UC_ARCH_X86, UC_MODE_32, UC_CPU_X86_PENTIUM3, UC_X86_REG_ESP, 0, 0, UC_X86_REG_EAX},
    {EM_MIPS, UC_ARCH_MIPS, UC_MODE_MIPS32 | UC_MODE_BIG_ENDIAN, UC_CPU_MIPS32_34KF, UC_MIPS_REG_SP,
     UC_MIPS_REG_RA, UC_MIPS_REG_A0, UC_MIPS_REG_V0},
    {EM_ARM, UC_ARCH_ARM, UC_MODE_ARM, UC_CPU_ARM_CORTEX_A9, UC_ARM_REG_SP, UC_ARM_REG_LR,
     UC_ARM_REG_R0, UC_ARM_REG_R0},
};

static bool fill_tlb(uc_engine *uc, uint64_t page, uc_mem_type type, uc_tlb_entry *entry,
                     void *data)
{
    (void)uc, (void)data;
    uint32_t other = type == UC_MEM_FETCH ? UC_PROT_EXEC : type == UC_MEM_WRITE ? UC_PROT_WRITE : 0;
    *entry = (uc_tlb_entry){page % RAM_BYTES, UC_PROT_READ | other};
    return true;
}

/* Returns the address of `workload`, or 0. */
static uint64_t load(Elf *elf, uint8_t *ram)
{
    const char *file = elf_rawfile(elf, NULL);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++) {
        if (segment.p_type == PT_LOAD) {
            memcpy(ram + segment.p_vaddr % RAM_BYTES, file + segment.p_offset, segment.p_filesz);
        }
    }
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(elf, section), &header) != NULL;) {
        for (int i = 0; header.sh_type == SHT_SYMTAB &&
                        gelf_getsym(elf_getdata(section, NULL), i, &symbol) != NULL;
             i++) {
            if (strcmp(elf_strptr(elf, header.sh_link, symbol.st_name), "workload") == 0) {
                return symbol.st_value;
            }
        }
    }
    return 0;
}

static bool run_round(uc_engine *uc, const struct target *target, uint32_t function, uint32_t round)
{
    const uint32_t end = function - function % RAM_BYTES + PAGE_BYTES;
    const uint32_t stack = RAM_BYTES - PAGE_BYTES;
    uint32_t result = 0;
    uc_reg_write(uc, target->stack_pointer, &stack);
    if (target->link != 0) {
        uc_reg_write(uc, target->link, &end);
        uc_reg_write(uc, target->argument, &round);
    } else {
        uc_mem_write(uc, stack, (uint32_t[]){end, round}, 2 * sizeof end);
    }
    return uc_emu_start(uc, function, end, 0, 0) == UC_ERR_OK &&
           uc_reg_read(uc, target->result, &result) == UC_ERR_OK && (uint8_t)result == 1;
}

static bool run(const struct target *target, uint8_t *ram, uint64_t workload)
{
    uint32_t fields[3]; /* of struct workload */
    memcpy(fields, ram + workload % RAM_BYTES, sizeof fields);
    for (size_t i = 0; (target->mode & UC_MODE_BIG_ENDIAN) && i < 3; i++) {
        fields[i] = __builtin_bswap32(fields[i]);
    }
    uc_engine *uc = NULL;
    uc_hook hook = 0;
    bool is_right = uc_open(target->arch, target->mode, &uc) == UC_ERR_OK &&
                    uc_ctl_set_cpu_model(uc, target->model) == UC_ERR_OK &&
                    (target->arch != UC_ARCH_ARM ||
                     uc_ctl_set_page_size(uc, (uint32_t)PAGE_BYTES) == UC_ERR_OK) &&
                    uc_ctl_tlb_mode(uc, UC_TLB_VIRTUAL) == UC_ERR_OK &&
                    uc_mem_map_ptr(uc, 0, RAM_BYTES, UC_PROT_ALL, ram) == UC_ERR_OK &&
                    uc_hook_add(uc, &hook, UC_HOOK_TLB_FILL, fill_tlb, NULL, 1, 0) == UC_ERR_OK;
    for (uint32_t round = 0; is_right && round < fields[1]; round++) {
        is_right = run_round(uc, target, fields[2], round);
    }
    return is_right;
}

int main(int argc, char **argv)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(open(argv[argc - 1], O_RDONLY), ELF_C_READ_MMAP, NULL);
    uint8_t *ram =
        mmap(NULL, RAM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    GElf_Ehdr header;
    for (size_t i = 0; gelf_getehdr(elf, &header) != NULL && i < sizeof targets / sizeof targets[0];
         i++) {
        if (header.e_machine == targets[i].elf_machine && run(&targets[i], ram, load(elf, ram))) {
            puts("every round gave the right result");
            return 0;
        }
    }
    return 1;
}
