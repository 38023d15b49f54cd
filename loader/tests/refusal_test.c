/* Files that do not load, and what is said about them. */
#include "loader/symbols/symbols.h"
#include "loader/tests/rig.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct recipe plain = {.entry = 0x1000, .segments = {SEGMENT(0x1000, "code")}};

static void patch(size_t offset, uint8_t byte)
{
    int file = open(GUEST, O_WRONLY);
    assert_int_equal(pwrite(file, &byte, 1, (off_t)offset), 1);
    close(file);
}

static void what_is_not_a_file_with_contents_is_refused(void **state)
{
    assert_refused(*state, "missing.elf", "No such file or directory");
    assert_refused(*state, ".", "is a directory");
    write_file("empty", "", 0);
    assert_refused(*state, "empty", "is empty");
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_refused(*state, "fifo", "is a pipe or a device");
}

static void the_size_limit_is_2_gib(void **state)
{
    write_elf(GUEST, &plain);
    assert_int_equal(truncate(GUEST, (off_t)(2 * GIB)), 0);
    assert_true(rig_load(*state, GUEST));
    assert_int_equal(truncate(GUEST, (off_t)(2 * GIB + 1)), 0);
    assert_refused(*state, GUEST, "too large: it has 2.0 GiB, and the limit for a file is 2 GiB");
}

static void program_headers_have_a_limit(void **state)
{
    write_elf(GUEST, &plain);
    assert_int_equal(truncate(GUEST, (off_t)MIB), 0);
    patch(offsetof(Elf32_Ehdr, e_phnum) + 1, 4);
    assert_refused(*state, GUEST, "has 1025 program headers, and the limit is 1024");
}

static void another_kind_of_file_is_called_what_it_is(void **state)
{
    static const struct {
        size_t offset;
        const char *bytes;
        const char *words;
    } cases[] = {
        {0, "\x1f\x8b\x08", "gzip-compressed data; unpack it"},
        {0, "\xfd\x37\x7a\x58\x5a", "xz-compressed"},
        {0, "!<arch>\n", "a static library"},
        {0, "MZ\x90", "Windows"},
        {0, "#!/bin/sh\n", "a script"},
        {0, "version https://git-lfs", "git lfs pull"},
        {0, "\xfa\x31\xc0", "a raw binary image"},
        {510, "\x55\xaa", "a boot sector"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        uint8_t bytes[1024] = {0};
        memcpy(bytes + cases[i].offset, cases[i].bytes, strlen(cases[i].bytes));
        write_file("file", bytes, sizeof bytes);
        assert_refused(*state, "file", "not an ELF file");
        assert_error(*state, "file", cases[i].words);
    }
    const char source[] = "int main(void)\r\n{\r\n\treturn 0; /* caf\xc3\xa9 */\r\n}\r\n";
    write_file("main.c", source, strlen(source));
    assert_refused(*state, "main.c", "looks like text; compile and link");
}

static void every_cut_names_the_part_that_it_cuts(void **state)
{
    for (uint32_t wide = 0; wide < 2; wide++) {
        struct recipe recipe = plain;
        recipe.is_64_bit = wide;
        write_elf(GUEST, &recipe);
        const off_t header_end = wide ? 64 : 52;
        const off_t table_end = header_end + (wide ? 56 : 32);
        const off_t file_end = 0x400 + (wide ? 64 : 40);
        for (off_t size = file_end - 1; size > 0; size--) {
            assert_int_equal(truncate(GUEST, size), 0);
            assert_refused(*state, GUEST, "truncated");
            assert_error(*state, GUEST,
                         size < header_end  ? "the ELF header"
                         : size < table_end ? "the program headers"
                         : size < 0x104     ? "segment 0"
                                            : "the section headers");
        }
    }
}

static void a_file_that_shrinks_after_it_is_opened_is_truncated(void **state)
{
    struct rig *rig = *state;
    write_elf(GUEST, &plain);
    assert_true(rig_open(rig, GUEST));
    assert_int_equal(truncate(GUEST, 0x102), 0);
    assert_false(image_load(rig->image, &rig->ram, &rig->entry, &rig->error));
    assert_error(rig, GUEST, "truncated");
}

static void only_an_executable_loads(void **state)
{
    write_elf(GUEST, &(struct recipe){.type = ET_REL});
    assert_refused(*state, GUEST, "is an object file, not an executable; link it");
    write_elf(GUEST, &(struct recipe){.type = ET_CORE, .segments = {SEGMENT(0, "code")}});
    assert_refused(*state, GUEST, "is a core dump");
    write_elf(GUEST, &(struct recipe){.type = 77, .segments = {SEGMENT(0, "code")}});
    assert_refused(*state, GUEST, "ELF type 77");
}

static void host_programs_and_libraries_are_not_guests(void **state)
{
    assert_refused(*state, "/proc/self/exe", "is a dynamically linked host program");

    struct recipe recipe = plain;
    const Elf32_Dyn dynamic[] = {{DT_SONAME, {1}}, {DT_NULL, {0}}};
    recipe.segments[1] = (struct recipe_segment){PT_DYNAMIC, 0, 0, dynamic, sizeof dynamic, 0};
    write_elf(GUEST, &recipe);
    assert_refused(*state, GUEST, "is a shared library");

    const uint32_t note[] = {4, 16, NT_GNU_ABI_TAG, 0x554e47 /* "GNU" */, 0, 3, 2, 0};
    recipe.segments[1] = (struct recipe_segment){PT_NOTE, 0, 0, note, sizeof note, 0};
    write_elf(GUEST, &recipe);
    assert_refused(*state, GUEST, "is a host program that needs an operating system");
}

static void there_must_be_something_to_load(void **state)
{
    write_elf(GUEST, &(struct recipe){0});
    assert_refused(*state, GUEST, "no loadable segment");
    write_elf(GUEST, &(struct recipe){.segments = {{PT_LOAD, 0, 0, NULL, 0, 0}}});
    assert_refused(*state, GUEST, "no loadable segment");
}

static void the_entry_must_be_inside_a_segment(void **state)
{
    struct recipe recipe = plain;
    recipe.entry = 0x1004;
    write_elf(GUEST, &recipe);
    assert_refused(*state, GUEST, "entry point 0x1004 is outside every segment");
}

static void two_segments_cannot_supply_one_byte(void **state)
{
    write_elf(GUEST, &(struct recipe){.segments = {SEGMENT(3, "data"), SEGMENT(0, "code")}});
    assert_refused(*state, GUEST, "segments 1 and 0 both load at 0x3");
}

static void assert_outside(struct rig *rig, uint64_t address, uint64_t size, const char *words)
{
    write_elf(GUEST, &(struct recipe){.is_64_bit = true,
                                      .entry = address,
                                      .segments = {{PT_GNU_STACK, 0, 0, NULL, 0, 0},
                                                   {PT_LOAD, address, address, "x", 1, size}}});
    assert_refused(rig, GUEST, words);
}

static void a_segment_outside_ram_suggests_enough_memory(void **state)
{
    assert_outside(*state, 0x40000000, 8 * KIB,
                   "segment 1 (0x40000000, 8 KiB) is outside this machine's 16 MiB of RAM; "
                   "try --memory 2G");
    assert_outside(*state, 16 * MIB - 1, 2, "(0xffffff, 2 bytes)");
    assert_outside(*state, 16 * MIB - 1, 2, "try --memory 32M");
    assert_outside(*state, 0, 64 * MIB, "try --memory 64M");
    assert_outside(*state, 2 * GIB, 1536 * KIB, "1.5 MiB) is outside");
    assert_outside(*state, 2 * GIB, 1536 * KIB, "try --memory 3G");
}

static void a_segment_that_no_memory_reaches_suggests_linking_again(void **state)
{
    struct rig *rig = *state;
    assert_outside(rig, 0xc0100000, 1, "link it to load within 0x0-0xffffff");
    assert_outside(rig, 0x1000, UINT64_MAX, "link it to load within");
    rig->ram.banks[0].base = 0x60000000;
    assert_outside(rig, 0x8000, 1, "link it to load within 0x60000000-0x60ffffff");
    assert_outside(rig, 0x61000000, 1, "try --memory 32M");
}

static void impossible_headers_are_damage(void **state)
{
    const size_t fields[] = {EI_CLASS, EI_DATA, EI_VERSION, offsetof(Elf32_Ehdr, e_phentsize),
                             sizeof(Elf32_Ehdr) + offsetof(Elf32_Phdr, p_filesz)};
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        write_elf(GUEST, &plain);
        patch(fields[i], 9);
        assert_refused(*state, GUEST, "damaged ELF file");
    }
}

static void any_damaged_header_byte_loads_or_gives_one_line(void **state)
{
    struct rig *rig = *state;
    const uint8_t values[] = {0, 1, 2, 4, 0x7f, 0xff};
    for (uint32_t wide = 0; wide < 2; wide++) {
        struct recipe recipe = plain;
        recipe.is_64_bit = wide;
        for (size_t offset = 0; offset < sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr); offset++) {
            for (size_t i = 0; i < sizeof values; i++) {
                write_elf(GUEST, &recipe);
                patch(offset, values[i]);
                struct pmusim_symbol symbol;
                if (rig_load(rig, GUEST)) {
                    assert_false(symbols_at(rig->image, rig->entry, &symbol));
                } else {
                    assert_error(rig, GUEST, "");
                }
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(what_is_not_a_file_with_contents_is_refused),
        RIG_TEST(the_size_limit_is_2_gib),
        RIG_TEST(another_kind_of_file_is_called_what_it_is),
        RIG_TEST(every_cut_names_the_part_that_it_cuts),
        RIG_TEST(a_file_that_shrinks_after_it_is_opened_is_truncated),
        RIG_TEST(only_an_executable_loads),
        RIG_TEST(host_programs_and_libraries_are_not_guests),
        RIG_TEST(there_must_be_something_to_load),
        RIG_TEST(the_entry_must_be_inside_a_segment),
        RIG_TEST(two_segments_cannot_supply_one_byte),
        RIG_TEST(a_segment_outside_ram_suggests_enough_memory),
        RIG_TEST(a_segment_that_no_memory_reaches_suggests_linking_again),
        RIG_TEST(program_headers_have_a_limit),
        RIG_TEST(impossible_headers_are_damage),
        RIG_TEST(any_damaged_header_byte_loads_or_gives_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
