/* Offsets and flags here are those of the Multiboot Specification, version 0.6.96. */
#include "loader/boot/multiboot.h"
#include "loader/tests/rig.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC 0x1BADB002U
#define HEADER(flags) MAGIC, flags, 0U - MAGIC - (flags)
#define ADDRESSES 0x10000U
#define MODULES(...)                                                       \
    (&(struct multiboot_request){.modules = (const char *[]){__VA_ARGS__}, \
                                 .module_count =                           \
                                     sizeof(const char *[]){__VA_ARGS__} / sizeof(char *)})

static const struct multiboot_request nothing;

static void write_guest(const char *path, uint32_t flags, uint64_t address, uint64_t size)
{
    const uint32_t header[] = {HEADER(flags)};
    write_elf(path, &(struct recipe){.entry = address + 4,
                                     .segments = {{PT_LOAD, address, address, header, 12, size}}});
}

/* Returns the address of the information, or 0. */
static uint32_t boot(struct rig *rig, const char *path, const struct multiboot_request *request)
{
    struct multiboot_start start = {0};
    memset(rig->memory, 0, rig->ram.banks[0].size);
    assert_true(rig_open(rig, path));
    assert_true(multiboot_has_header(rig->image));
    bool loaded = multiboot_load(rig->image, request, &rig->ram, &start, &rig->error);
    rig->entry = start.entry;
    return loaded ? start.information : 0;
}

static uint32_t word(const struct rig *rig, uint32_t address)
{
    const uint8_t *bytes = rig->memory + address;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static const char *string(const struct rig *rig, uint32_t pointer)
{
    return (const char *)rig->memory + word(rig, pointer);
}

/* A flat file of 16 KiB with `words` at `offset`. */
static void write_flat(size_t offset, const uint32_t words[8])
{
    uint8_t file[16 * KIB];
    memset(file, 0x90, sizeof file);
    memcpy(file + offset, words, 8 * sizeof words[0]);
    write_file("flat", file, sizeof file);
}

static void a_header_needs_its_checksum_its_alignment_and_x86(void **state)
{
    struct rig *rig = *state;
    const uint32_t good[] = {MAGIC, 0, 0, HEADER(3)};
    const uint32_t bad[] = {MAGIC, 3, 0U - MAGIC};
    uint8_t misaligned[2 + sizeof good] = {0};
    memcpy(misaligned + 2, good, sizeof good);
    const struct {
        const void *bytes;
        uint64_t size;
        uint16_t machine;
        bool found;
    } cases[] = {
        {good, sizeof good, EM_386, true},
        {good, sizeof good, EM_X86_64, true},
        {good, sizeof good, EM_ARM, false},
        {bad, sizeof bad, EM_386, false},
        {misaligned, sizeof misaligned, EM_386, false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        write_elf(GUEST, &(struct recipe){
                             .machine = cases[i].machine,
                             .segments = {{PT_LOAD, 0, 0, cases[i].bytes, cases[i].size, 64}}});
        assert_true(rig_open(rig, GUEST));
        assert_int_equal(multiboot_has_header(rig->image), cases[i].found);
    }
}

static void a_header_must_lie_within_the_first_8_kib(void **state)
{
    const uint32_t header[] = {HEADER(ADDRESSES), 0x100000, 0x100000, 0, 0, 0x100020};
    write_flat(8192 - 32, header);
    assert_true(rig_load(*state, "flat"));
    write_flat(8192 - 28, header);
    assert_refused(*state, "flat", "must end within the first 8 KiB");
    write_flat(8192, header);
    assert_refused(*state, "flat", "not an ELF file");
}

static void a_header_excuses_an_interpreter(void **state)
{
    const uint32_t header[] = {HEADER(0)};
    write_elf(GUEST, &(struct recipe){.segments = {{PT_INTERP, 0, 0, "/lib/ld.so", 11, 11},
                                                   {PT_LOAD, 0, 0, header, 12, 12}}});
    assert_true(rig_load(*state, GUEST));
}

static void address_fields_load_a_flat_file(void **state)
{
    struct rig *rig = *state;
    write_flat(0x40,
               (uint32_t[]){HEADER(ADDRESSES), 0x200010, 0x200000, 0x200100, 0x203001, 0x200030});
    write_file("module", "m", 1);
    uint32_t information = boot(rig, "flat", MODULES("module"));
    assert_int_equal(image_target(rig->image).elf_machine, EM_386);
    assert_int_equal(rig->entry, 0x200030);
    assert_int_equal(word(rig, 0x200010), MAGIC);
    assert_memory_equal(rig->memory + 0x1fffff, "\0\x90", 2);
    assert_memory_equal(rig->memory + 0x2000ff, "\x90\0", 2);
    assert_int_equal(word(rig, word(rig, information + 24)), 0x204000);
}

static void without_a_load_end_the_rest_of_the_file_loads(void **state)
{
    struct rig *rig = *state;
    write_flat(0x40, (uint32_t[]){HEADER(ADDRESSES), 0x200000, 0x200000, 0, 0, 0x200020});
    assert_true(rig_load(rig, "flat"));
    assert_memory_equal(rig->memory + 0x200000 + 16 * KIB - 0x40 - 1, "\x90\0", 2);
}

static void address_fields_override_the_elf_headers(void **state)
{
    struct rig *rig = *state;
    const uint32_t header[] = {HEADER(ADDRESSES), 0x300000, 0x300000, 0x300020, 0, 0x30001c};
    write_elf(GUEST,
              &(struct recipe){.entry = 1, .segments = {{PT_LOAD, 0xc0000000, 0, header, 32, 32}}});
    assert_int_not_equal(boot(rig, GUEST, &nothing), 0);
    assert_int_equal(rig->entry, 0x30001c);
    assert_int_equal(word(rig, 0x300000), MAGIC);
}

static void impossible_address_fields_are_named(void **state)
{
    static const struct {
        uint32_t header[8];
        const char *words;
    } cases[] = {
        {{HEADER(ADDRESSES), 0x1000, 0x1004, 0, 0, 0x1020}, "load_addr (0x1004) is above"},
        {{HEADER(ADDRESSES), 0x1044, 0x1000, 0, 0, 0x1020}, "before the start of the file"},
        {{HEADER(ADDRESSES), 0x1000, 0x1000, 0xfff, 0, 0x1020}, "load_end_addr (0xfff)"},
        {{HEADER(ADDRESSES), 0x1000, 0x1000, 0x5000, 0, 0x1020}, "truncated"},
        {{HEADER(ADDRESSES), 0x1000, 0x1000, 0x2000, 0x1fff, 0x1020}, "bss_end_addr (0x1fff)"},
        {{HEADER(ADDRESSES), 0x1000, 0x1000, 0x2000, 0x3000, 0x2000}, "entry_addr (0x2000)"},
        {{HEADER(ADDRESSES), 0x1000, 0x1000, 0x2000, 0x3000, 0xfff}, "entry_addr (0xfff)"},
        {{HEADER(ADDRESSES), 0x1000, 0x1000, 0, 0x2000000, 0x1020}, "try --memory 32M"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        write_flat(0x40, cases[i].header);
        assert_refused(*state, "flat", cases[i].words);
    }
}

static void unknown_flags_fail_only_if_they_are_requirements(void **state)
{
    write_guest(GUEST, 0x8003, MIB, 64);
    assert_int_equal(boot(*state, GUEST, &nothing), 0);
    assert_error(*state, GUEST, "requires unsupported features (flags 0x8000)");
    write_guest(GUEST, 0xfffe0003, MIB, 64);
    assert_int_not_equal(boot(*state, GUEST, &nothing), 0);
}

static void count_warning(void *context, enum pmusim_warning kind, const char *text)
{
    assert_int_equal(kind, PMUSIM_WARNING_UNMODELLED);
    assert_non_null(strstr(text, "video mode"));
    ++*(uint32_t *)context;
}

static void a_video_mode_is_declined_with_a_warning(void **state)
{
    uint32_t warnings = 0;
    const struct multiboot_request request = {.log =
                                                  &(struct pmusim_log){&warnings, count_warning}};
    write_guest(GUEST, 3, MIB, 64);
    assert_int_not_equal(boot(*state, GUEST, &request), 0);
    assert_int_equal(warnings, 0);
    write_guest(GUEST, 7, MIB, 64);
    assert_int_not_equal(boot(*state, GUEST, &request), 0);
    assert_int_equal(warnings, 1);
}

static void the_information_describes_the_first_bank(void **state)
{
    struct rig *rig = *state;
    write_guest(GUEST, 3, MIB, 64);
    uint32_t information = boot(rig, GUEST, &nothing);
    assert_int_equal(rig->entry, MIB + 4);
    assert_int_equal(word(rig, information), 1U << 0 | 1U << 2 | 1U << 3 | 1U << 6 | 1U << 9);
    assert_int_equal(word(rig, information + 4), 639);
    assert_int_equal(word(rig, information + 8), 15 * 1024);
    assert_int_equal(word(rig, information + 20), 0);
    assert_string_equal(string(rig, information + 64), "pmusim");

    const uint32_t map[] = {
        20, 0,        0, 0x9fc00,  0, 1, /* size, base, length, type */
        20, 0x9fc00,  0, 0x400,    0, 2, /* the BIOS's data */
        20, 0xf0000,  0, 0x10000,  0, 2, /* the BIOS */
        20, 0x100000, 0, 0xf00000, 0, 1,
    };
    assert_int_equal(word(rig, information + 44), sizeof map);
    assert_memory_equal(rig->memory + word(rig, information + 48), map, sizeof map);
}

static void one_mib_of_ram_has_no_upper_memory(void **state)
{
    struct rig *rig = *state;
    rig->ram.banks[0].size = MIB;
    write_guest(GUEST, 3, 0x10000, 64);
    uint32_t information = boot(rig, GUEST, &nothing);
    assert_int_equal(word(rig, information + 8), 0);
    assert_int_equal(word(rig, information + 44), 3 * 24);
}

static void the_command_line_is_the_base_name_a_space_and_the_text(void **state)
{
    struct rig *rig = *state;
    write_guest(GUEST, 0, MIB, 64);
    uint32_t information = boot(rig, "./" GUEST, &(struct multiboot_request){.append = "a=/b  c"});
    assert_string_equal(string(rig, information + 16), "guest.elf a=/b  c");
    information = boot(rig, GUEST, &nothing);
    assert_string_equal(string(rig, information + 16), "guest.elf ");
}

static void modules_follow_the_guest_on_pages_of_their_own(void **state)
{
    struct rig *rig = *state;
    write_guest(GUEST, 0, MIB, 0x2001);
    assert_int_equal(mkdir("my files", 0700), 0);
    write_file("first", "12345", 5);
    write_file("my files/an empty one", "", 0);
    uint32_t information =
        boot(rig, GUEST, MODULES("first root=/dev/ram x", "my files/an empty one 2", "./first"));

    const struct {
        uint32_t start;
        uint32_t end;
        const char *string;
    } modules[] = {
        {0x103000, 0x103005, "first root=/dev/ram x"},
        {0x104000, 0x104000, "an empty one 2"},
        {0x105000, 0x105005, "first"},
    };
    assert_int_equal(word(rig, information + 20), 3);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t entry = word(rig, information + 24) + 16 * i;
        assert_int_equal(word(rig, entry), modules[i].start);
        assert_int_equal(word(rig, entry + 4), modules[i].end);
        assert_string_equal(string(rig, entry + 8), modules[i].string);
        assert_memory_equal(rig->memory + modules[i].start, "12345",
                            modules[i].end - modules[i].start);
    }
}

static void a_module_goes_below_a_guest_at_the_top_of_ram(void **state)
{
    struct rig *rig = *state;
    write_guest(GUEST, 0, 15 * MIB, MIB);
    write_file("module", "m", 1);
    uint32_t information = boot(rig, GUEST, MODULES("module"));
    assert_int_equal(word(rig, word(rig, information + 24)), MIB);
}

static void a_module_that_is_missing_or_too_large_is_named(void **state)
{
    write_guest(GUEST, 0, MIB, MIB);
    assert_int_equal(boot(*state, GUEST, MODULES("no such")), 0);
    assert_error(*state, "no such", "No such file or directory");

    write_file("large", "", 0);
    assert_int_equal(truncate("large", 14 * MIB), 0);
    assert_int_not_equal(boot(*state, GUEST, MODULES("large")), 0);
    assert_int_equal(truncate("large", 14 * MIB + 1), 0);
    assert_int_equal(boot(*state, GUEST, MODULES("large")), 0);
    assert_error(*state, "large",
                 "does not fit beside the guest in 16 MiB of RAM; try --memory 32M");
}

static void the_information_never_overlaps_the_guest(void **state)
{
    struct rig *rig = *state;
    static const uint8_t zeros[0x1000];
    write_file("module", "m", 1);
    for (uint32_t address = 0x8000; address < 0x9200; address += 0x80) {
        write_guest(GUEST, 0, address, 12 + sizeof zeros);
        uint32_t information = boot(rig, GUEST, MODULES("module"));
        assert_string_equal(string(rig, information + 16), "guest.elf ");
        assert_int_equal(word(rig, address), MAGIC);
        assert_memory_equal(rig->memory + address + 12, zeros, sizeof zeros);
        assert_int_equal(rig->memory[word(rig, word(rig, information + 24))], 'm');
    }

    write_guest(GUEST, 0, 0, 16 * MIB);
    assert_int_equal(boot(rig, GUEST, &nothing), 0);
    assert_error(rig, GUEST, "the boot information");
}

static void no_address_depends_on_the_length_of_a_host_path(void **state)
{
    struct rig *rig = *state;
    char path[4090];
    memset(path, '/', sizeof path);
    path[0] = '.';
    snprintf(path + sizeof path - sizeof "module", sizeof "module", "module");
    write_file("module", "m", 1);
    write_guest(GUEST, 0, 0x9000, 64);
    uint32_t information = boot(rig, GUEST, MODULES(path));
    assert_int_equal(information, MIB);
    assert_int_equal(word(rig, word(rig, information + 24)), MIB + 0x1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_header_needs_its_checksum_its_alignment_and_x86),
        RIG_TEST(a_header_must_lie_within_the_first_8_kib),
        RIG_TEST(a_header_excuses_an_interpreter),
        RIG_TEST(address_fields_load_a_flat_file),
        RIG_TEST(without_a_load_end_the_rest_of_the_file_loads),
        RIG_TEST(address_fields_override_the_elf_headers),
        RIG_TEST(impossible_address_fields_are_named),
        RIG_TEST(unknown_flags_fail_only_if_they_are_requirements),
        RIG_TEST(a_video_mode_is_declined_with_a_warning),
        RIG_TEST(the_information_describes_the_first_bank),
        RIG_TEST(one_mib_of_ram_has_no_upper_memory),
        RIG_TEST(the_command_line_is_the_base_name_a_space_and_the_text),
        RIG_TEST(modules_follow_the_guest_on_pages_of_their_own),
        RIG_TEST(a_module_goes_below_a_guest_at_the_top_of_ram),
        RIG_TEST(a_module_that_is_missing_or_too_large_is_named),
        RIG_TEST(the_information_never_overlaps_the_guest),
        RIG_TEST(no_address_depends_on_the_length_of_a_host_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
