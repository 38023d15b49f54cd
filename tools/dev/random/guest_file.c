#include "tools/dev/random/guest.h"

#include <gelf.h>

static bool describe(Elf *elf, const struct guest *guest)
{
    const struct backend *backend = guest->target->backend;
    GElf_Ehdr header;
    if (gelf_newehdr(elf, backend->is_64_bit ? ELFCLASS64 : ELFCLASS32) == NULL ||
        gelf_newphdr(elf, 1) == NULL || gelf_getehdr(elf, &header) == NULL) {
        return false;
    }
    header.e_ident[EI_DATA] = backend->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    header.e_type = ET_EXEC;
    header.e_machine = backend->elf_machine;
    header.e_entry = backend->entry;
    GElf_Shdr section_header = {.sh_type = SHT_PROGBITS,
                                .sh_flags = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR,
                                .sh_addr = backend->address};
    Elf_Scn *section = gelf_update_ehdr(elf, &header) ? elf_newscn(elf) : NULL;
    Elf_Data *data = elf_newdata(section);
    if (data == NULL || !gelf_update_shdr(section, &section_header)) {
        return false;
    }
    data->d_buf = guest->image;
    data->d_size = backend->size;
    data->d_align = 4;
    if (elf_update(elf, ELF_C_NULL) < 0 || /* lays the file out */
        gelf_getshdr(section, &section_header) == NULL) {
        return false;
    }
    return gelf_update_phdr(elf, 0,
                            &(GElf_Phdr){
                                .p_type = PT_LOAD,
                                .p_offset = section_header.sh_offset,
                                .p_vaddr = backend->address,
                                .p_paddr = backend->address,
                                .p_filesz = backend->size,
                                .p_memsz = backend->size,
                                .p_flags = PF_R | PF_W | PF_X,
                            });
}

bool guest_write(const struct guest *guest, int descriptor, struct pmusim_error *error)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
    bool written = (elf != NULL && describe(elf, guest) && elf_update(elf, ELF_C_WRITE) >= 0) ||
                   pmusim_fail(error, "cannot write the guest: %s", elf_errmsg(-1));
    elf_end(elf);
    return written;
}
