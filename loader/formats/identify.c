#include "loader/formats/identify.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>

#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1

static const char raw_image[] = "a raw binary image";
static const char unpack[] = "unpack it first";
static const char link_as_elf[] = "compile and link the guest as a bare-metal ELF executable";
static const char give_the_elf[] = "give the ELF file that it was made from";

/* The first match wins: a bzImage is also a PE file and a boot sector. */
static const struct signature {
    size_t offset;
    const char *bytes;
    size_t size;
    struct file_kind kind;
} signatures[] = {
    {MAGIC(0x202, "HdrS"), {"the start of a Linux bzImage", "copy all of it"}},
    {MAGIC(0, "\x1f\x8b"), {"gzip-compressed data", unpack}},
    {MAGIC(0, "\xfd\x37zXZ"), {"xz-compressed data", unpack}},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), {"zstd-compressed data", unpack}},
    {MAGIC(0, "BZh"), {"bzip2-compressed data", unpack}},
    {MAGIC(0, "PK\x03\x04"), {"a zip archive", unpack}},
    {MAGIC(257, "ustar"), {"a tar archive", unpack}},
    {MAGIC(0, "07070"), {"a cpio archive", "pass it to a guest with --initrd"}},
    {MAGIC(0, "!<arch>\n"), {"a static library", "link it into an executable first"}},
    {MAGIC(0, "BC\xc0\xde"), {"LLVM bitcode", link_as_elf}},
    {MAGIC(0, "MZ"), {"a Windows or EFI program", link_as_elf}},
    {MAGIC(0, "\xcf\xfa\xed\xfe"), {"a Mach-O program", link_as_elf}},
    {MAGIC(0, "\x27\x05\x19\x56"), {"a U-Boot image", give_the_elf}},
    {MAGIC(0, "QFI\xfb"), {"a qcow disk image", "give the kernel's own ELF file"}},
    {MAGIC(510, "\x55\xaa"), {"a boot sector or disk image", "give the kernel's own ELF file"}},
    {MAGIC(0, "version https://git-lfs"), {"a Git LFS pointer", "run git lfs pull"}},
    {MAGIC(0, "#!"), {"a script", "give the guest's ELF file"}},
};

static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < ' ')) {
            return false;
        }
    }
    return true;
}

struct file_kind identify_file(const uint8_t *head, size_t size)
{
    for (size_t i = 0; i < sizeof signatures / sizeof signatures[0]; i++) {
        const struct signature *signature = &signatures[i];
        if (signature->offset + signature->size <= size &&
            memcmp(head + signature->offset, signature->bytes, signature->size) == 0) {
            return signature->kind;
        }
    }
    if (is_text(head, size)) {
        return (struct file_kind){"text", link_as_elf};
    }
    return (struct file_kind){raw_image, give_the_elf};
}

bool identify_is_raw(struct file_kind kind)
{
    return kind.name == raw_image;
}

enum { EM_AVR32_LINUX = 0x18ad };

static const struct elf_abi abis[] = {
    {EM_386, .name = "x86"},
    {EM_X86_64, .name = "x86-64"},
    {EM_ARM, .name = "ARM", .function_mode_bits = 1},
    {EM_AARCH64, .name = "AArch64"},
    {EM_MIPS, .name = "MIPS"},
    {EM_BLACKFIN, .name = "Blackfin", .prefixes_underscore = true},
    {EM_AVR32, .name = "AVR32"},
    {EM_AVR32_LINUX, .name = "AVR32"},
    {EM_AVR, .name = "8-bit AVR"},
    {EM_RISCV, .name = "RISC-V"},
    {EM_PPC, .name = "PowerPC"},
    {EM_PPC64, .name = "PowerPC64"},
    {EM_SPARC, .name = "SPARC"},
    {EM_SPARCV9, .name = "SPARC V9"},
    {EM_S390, .name = "s390"},
    {EM_68K, .name = "m68k"},
    {EM_SH, .name = "SuperH"},
    {EM_IA_64, .name = "Itanium"},
    {EM_XTENSA, .name = "Xtensa"},
    {EM_MSP430, .name = "MSP430"},
    {EM_BPF, .name = "BPF"},
};

struct elf_abi identify_abi(uint16_t elf_machine)
{
    for (size_t i = 0; i < sizeof abis / sizeof abis[0]; i++) {
        if (abis[i].elf_machine == elf_machine) {
            return abis[i];
        }
    }
    return (struct elf_abi){.elf_machine = elf_machine};
}
