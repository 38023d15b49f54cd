/* The offsets and lines here are those of symbols.S. */
#include "loader/symbols/symbols.h"
#include "loader/tests/rig.h"

#include <stdio.h>
#include <unistd.h>

#define TEXT 0xc0100000U
#define DATA 0xc0101000U

static struct image *open_form(struct rig *rig, const char *form)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.elf", FIXTURE_DIRECTORY, form);
    assert_true(rig_open(rig, path));
    return rig->image;
}

static void assert_at(struct image *image, uint64_t address, const char *name, uint64_t start,
                      uint64_t size)
{
    struct pmusim_symbol symbol;
    assert_true(symbols_at(image, address, &symbol));
    assert_string_equal(symbol.name, name);
    assert_int_equal(symbol.address, start);
    assert_int_equal(symbol.size, size);
}

static void assert_described(struct image *image, uint64_t address, const char *expected)
{
    char text[128];
    symbols_describe(image, address, text, sizeof text);
    assert_string_equal(text, expected);
}

static void every_form_of_file_gives_the_same_symbols_and_lines(void **state)
{
    const char *const forms[] = {"x86",  "compressed", "dwarf4",   "x86-64",
                                 "mips", "thumb",      "x86-zstd", "x86-64-zstd"};
    for (size_t i = 0; i < sizeof forms / sizeof forms[0]; i++) {
        struct image *image = open_form(*state, forms[i]);
        assert_at(image, TEXT + 0x10, "hot_loop", TEXT + 0x10, 0x10);
        assert_at(image, TEXT + 0x4f, "last_label", TEXT + 0x40, 0x10);
        assert_at(image, DATA + 0x1f, "table", DATA, 0x20);
        assert_described(image, TEXT + 0x10, "hot_loop (work.c:30)");
        assert_described(image, TEXT + 0x14, "hot_loop+0x4 (work.c:31)");
        assert_described(image, DATA + 0x1c, "table+0x1c");
    }
}

static void a_relative_path_starts_from_the_compilers_directory(void **state)
{
    const char *const cases[][2] = {
        {"directory", "/project/src/work.c"},
        {"directory4", "/project/src/work.c"},
        {"root", "/src/work.c"},
        {"relative", "out/src/work.c"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct image *image = open_form(*state, cases[i][0]);
        const char *first = NULL;
        const char *second = NULL;
        uint32_t line = 0;
        assert_true(symbols_line_at(image, TEXT + 0x10, &first, &line));
        assert_true(symbols_line_at(image, TEXT + 0x14, &second, &line));
        assert_string_equal(first, cases[i][1]);
        assert_ptr_equal(first, second);
    }
}

static void debug_strings_without_an_end_give_no_lines(void **state)
{
    assert_described(open_form(*state, "endless-string"), TEXT + 0x10, "hot_loop");
}

static void a_label_reaches_the_next_symbol_and_beats_a_linkers_name(void **state)
{
    assert_at(open_form(*state, "x86"), TEXT + 0xf, "_start", TEXT, 0x10);
}

static void the_innermost_sized_symbol_wins(void **state)
{
    struct image *image = open_form(*state, "x86");
    assert_at(image, TEXT + 0x17, "hot_loop", TEXT + 0x10, 0x10);
    assert_at(image, TEXT + 0x18, "nested", TEXT + 0x18, 4);
    assert_at(image, TEXT + 0x1c, "hot_loop", TEXT + 0x10, 0x10);
}

static void padding_and_gaps_belong_to_no_symbol(void **state)
{
    struct image *image = open_form(*state, "x86");
    const uint64_t addresses[] = {0, TEXT - 1, TEXT + 0x20, TEXT + 0x38, TEXT + 0x50, DATA + 0x20};
    for (size_t i = 0; i < sizeof addresses / sizeof addresses[0]; i++) {
        struct pmusim_symbol symbol;
        assert_false(symbols_at(image, addresses[i], &symbol));
    }
    assert_described(image, 0, "0x0");
}

static void code_is_found_at_its_load_address_too(void **state)
{
    struct image *image = open_form(*state, "x86");
    assert_at(image, 0x100014, "hot_loop", 0x100010, 0x10);
    assert_described(image, 0x100014, "hot_loop+0x4 (work.c:31)");
}

static void any_symbol_is_found_by_name(void **state)
{
    struct image *image = open_form(*state, "thumb");
    const struct pmusim_symbol expected[] = {
        {"hot_loop", TEXT + 0x10, 0x10}, {"inner_label", TEXT + 0x14, 0},
        {"text_end", TEXT + 0x50, 0},    {"constant", TEXT + 0x38, 0},
        {"table", DATA, 0x20},
    };
    struct pmusim_symbol symbol;
    for (size_t i = 0; i < sizeof expected / sizeof expected[0]; i++) {
        assert_true(symbols_named(image, expected[i].name, &symbol));
        assert_int_equal(symbol.address, expected[i].address);
        assert_int_equal(symbol.size, expected[i].size);
    }
    assert_false(symbols_named(image, "hot", &symbol));
}

static void a_stripped_file_gives_what_it_still_has(void **state)
{
    struct rig *rig = *state;
    assert_described(open_form(rig, "no-lines"), TEXT + 0x14, "hot_loop+0x4");
    assert_described(open_form(rig, "stripped"), TEXT + 0x14, "0xc0100014");
    assert_true(image_load(rig->image, &rig->ram, &rig->entry, &rig->error));
    assert_int_equal(rig->entry, 0x100000);
}

static void a_flat_image_has_no_symbols(void **state)
{
    struct rig *rig = *state;
    const uint32_t header[] = {0x1BADB002, 0x10000, 0U - 0x1BAEB002, 0x1000, 0x1000, 0, 0, 0x1000};
    write_file("flat", header, sizeof header);
    assert_true(rig_open(rig, "flat"));
    assert_described(rig->image, 0x1004, "0x1004");
}

/* Emptying the file shows that nothing was read ahead, and that a rebuild does no harm. */
static void symbols_and_lines_are_not_read_until_they_are_wanted(void **state)
{
    struct rig *rig = *state;
    static uint8_t bytes[64 * KIB];
    FILE *file = fopen(FIXTURE_DIRECTORY "/x86.elf", "rb");
    assert_non_null(file);
    write_file(GUEST, bytes, fread(bytes, 1, sizeof bytes, file));
    fclose(file);

    assert_true(rig_load(rig, GUEST));
    assert_int_equal(truncate(GUEST, 0), 0);
    assert_described(rig->image, TEXT + 0x14, "0xc0100014");
}

static void a_description_is_cut_to_fit(void **state)
{
    char text[6];
    symbols_describe(open_form(*state, "x86"), TEXT + 0x14, text, sizeof text);
    assert_string_equal(text, "hot_l");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_form_of_file_gives_the_same_symbols_and_lines),
        RIG_TEST(a_relative_path_starts_from_the_compilers_directory),
        RIG_TEST(debug_strings_without_an_end_give_no_lines),
        RIG_TEST(a_label_reaches_the_next_symbol_and_beats_a_linkers_name),
        RIG_TEST(the_innermost_sized_symbol_wins),
        RIG_TEST(padding_and_gaps_belong_to_no_symbol),
        RIG_TEST(code_is_found_at_its_load_address_too),
        RIG_TEST(any_symbol_is_found_by_name),
        RIG_TEST(a_stripped_file_gives_what_it_still_has),
        RIG_TEST(a_flat_image_has_no_symbols),
        RIG_TEST(symbols_and_lines_are_not_read_until_they_are_wanted),
        RIG_TEST(a_description_is_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
