#include "loader/boot/linux_image.h"
#include "loader/tests/rig.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BASE = 0x40000000, IMAGE_BYTES = 200000, OFFSET = 0x80000, SIZE_IN_MEMORY = 4 << 20 };

struct kernel {
    uint64_t code;
    uint64_t text_offset;
    uint64_t image_size;
    uint64_t flags;
    uint64_t reserved[3];
    char magic[8];
    uint8_t rest[IMAGE_BYTES];
};

static struct kernel kernel_for(const char *magic)
{
    struct kernel kernel = {.code = 1, .text_offset = OFFSET, .image_size = SIZE_IN_MEMORY};
    snprintf(kernel.magic, sizeof kernel.magic, "%s", magic);
    for (size_t i = 0; i < IMAGE_BYTES; i++) {
        kernel.rest[i] = (uint8_t)(i * i >> 9);
    }
    return kernel;
}

static void append_gzipped(const char *path, const struct kernel *kernel)
{
    gzFile file = gzopen(path, "ab");
    assert_int_equal(gzwrite(file, kernel, sizeof *kernel), sizeof *kernel);
    gzclose(file);
}

static bool load(struct rig *rig, const char *initrd, struct linux_layout *layout)
{
    const struct pmusim_options options = {
        .append = "quiet", .modules = &initrd, .module_count = initrd != NULL};
    struct pmusim_ram ram = rig->ram;
    ram.banks[0].base = BASE;
    return rig_open(rig, "Image") &&
           linux_image_load(rig->image, &options, "console=x", &ram, layout, &rig->error);
}

static void expect_loaded(struct rig *rig, const struct kernel *kernel)
{
    struct linux_layout layout = {0};
    assert_true(load(rig, NULL, &layout));
    assert_int_equal(layout.entry, BASE + OFFSET);
    assert_memory_equal(rig->memory + OFFSET, kernel, sizeof *kernel);
    assert_true(layout.tree >= BASE + OFFSET + SIZE_IN_MEMORY);
    assert_string_equal(layout.command_line, "console=x quiet");
}

static void an_image_goes_at_its_offset_in_ram(void **state)
{
    struct rig *rig = *state;
    const struct kernel kernel = kernel_for("RSC\x05");
    write_file("Image", &kernel, sizeof kernel);
    expect_loaded(rig, &kernel);
    assert_int_equal(image_target(rig->image).elf_machine, EM_RISCV);
}

static void a_compressed_image_is_unpacked(void **state)
{
    const struct kernel kernel = kernel_for("ARM\x64");
    append_gzipped("Image", &kernel);
    expect_loaded(*state, &kernel);
}

static void the_payload_of_an_efi_program_is_unpacked(void **state)
{
    const struct kernel kernel = kernel_for("ARM\x64");
    const char header[64] = "MZ\0\0zimg\x40";
    write_file("Image", header, sizeof header);
    append_gzipped("Image", &kernel);
    expect_loaded(*state, &kernel);
}

static void the_initrd_lies_between_the_kernel_and_the_tree(void **state)
{
    struct rig *rig = *state;
    const struct kernel kernel = kernel_for("ARM\x64");
    struct linux_layout layout = {0};
    write_file("Image", &kernel, sizeof kernel);
    write_file("initrd", "files", 5);
    assert_true(load(rig, "initrd", &layout));
    assert_true(layout.initrd_start >= BASE + OFFSET + SIZE_IN_MEMORY);
    assert_int_equal(layout.initrd_end, layout.initrd_start + 5);
    assert_true(layout.tree >= layout.initrd_end);
    assert_memory_equal(rig->memory + (layout.initrd_start - BASE), "files", 5);

    assert_int_equal(truncate("initrd", (off_t)(12 * MIB)), 0);
    assert_false(load(rig, "initrd", &layout));
    assert_error(rig, "initrd", "does not fit beside the guest; try --memory");
}

static void a_bad_image_is_refused_with_its_cause(void **state)
{
    struct kernel kernel = kernel_for("ARM\x64");
    append_gzipped("cut", &kernel);
    FILE *file = fopen("cut", "rb");
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    assert_int_equal(truncate("cut", ftell(file) - 100), 0);
    fclose(file);
    assert_refused(*state, "cut", "damaged or cut short");

    kernel.flags = 1;
    write_file("Image", &kernel, sizeof kernel);
    assert_refused(*state, "Image", "big-endian");
    kernel.image_size = UINT64_MAX;
    write_file("Image", &kernel, sizeof kernel);
    assert_refused(*state, "Image", "its size or its offset is impossible");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(an_image_goes_at_its_offset_in_ram),
        RIG_TEST(a_compressed_image_is_unpacked),
        RIG_TEST(the_payload_of_an_efi_program_is_unpacked),
        RIG_TEST(the_initrd_lies_between_the_kernel_and_the_tree),
        RIG_TEST(a_bad_image_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
