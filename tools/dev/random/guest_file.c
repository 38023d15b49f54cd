#include "tools/dev/random/guest.h"

#include <libelf.h>

static bool describe(Elf *elf, const struct guest *guest)
{
    const struct backend *backend = guest->target->backend;
    Elf32_Ehdr *header = elf32_newehdr(elf);
    Elf32_Phdr *segment = elf32_newphdr(elf, 1);
    Elf_Scn *section = elf_newscn(elf);
    Elf32_Shdr *section_header = elf32_getshdr(section);
    Elf_Data *data = elf_newdata(section);
    if (header == NULL || segment == NULL || section_header == NULL || data == NULL) {
        return false;
    }
    header->e_ident[EI_DATA] = backend->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    header->e_type = ET_EXEC;
    header->e_machine = backend->elf_machine;
    header->e_entry = backend->entry;
    section_header->sh_type = SHT_PROGBITS;
    section_header->sh_flags = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR;
    section_header->sh_addr = backend->address;
    data->d_buf = guest->image;
    data->d_size = backend->size;
    data->d_align = 4;
    if (elf_update(elf, ELF_C_NULL) < 0) { /* lays the file out */
        return false;
    }
    *segment = (Elf32_Phdr){
        .p_type = PT_LOAD,
        .p_offset = section_header->sh_offset,
        .p_vaddr = backend->address,
        .p_paddr = backend->address,
        .p_filesz = backend->size,
        .p_memsz = backend->size,
        .p_flags = PF_R | PF_W | PF_X,
    };
    return true;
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
