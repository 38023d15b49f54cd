#include "loader/tests/rig.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rig_set_up(void **state)
{
    struct rig *rig = calloc(1, sizeof *rig);
    *state = rig;
    if (rig == NULL) {
        return -1;
    }
    rig->memory = calloc(16 * MIB, 1);
    rig->ram = (struct pmusim_ram){
        2, {{0, 16 * MIB, rig->memory}, {0xfffff000, 4 * KIB, calloc(4 * KIB, 1)}}};
    snprintf(rig->directory, sizeof rig->directory, "%s/pmusim-loader-XXXXXX", P_tmpdir);
    return mkdtemp(rig->directory) != NULL ? chdir(rig->directory) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int rig_tear_down(void **state)
{
    struct rig *rig = *state;
    int result = nftw(rig->directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    image_close(rig->image);
    free(rig->ram.banks[0].bytes);
    free(rig->ram.banks[1].bytes);
    free(rig);
    return result;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

/* The fields are written one by one, so that libelf is not checked against itself. */
struct pen {
    uint8_t *next;
    bool is_big_endian;
};

static void put(struct pen *pen, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++) {
        *pen->next++ = (uint8_t)(value >> 8 * (pen->is_big_endian ? size - 1 - i : i));
    }
}

static void put_program_header(struct pen *pen, size_t word, const struct recipe_segment *segment,
                               uint64_t offset)
{
    put(pen, 4, segment->type);
    put(pen, word == 8 ? 4 : 0, PF_R | PF_X);
    put(pen, word, offset);
    put(pen, word, segment->run_address);
    put(pen, word, segment->load_address);
    put(pen, word, segment->file_size);
    put(pen, word, segment->size);
    put(pen, word == 4 ? 4 : 0, PF_R | PF_X);
    put(pen, word, 4);
}

void write_elf(const char *path, const struct recipe *recipe)
{
    enum { SECTIONS = (RECIPE_SEGMENTS + 1) * RECIPE_SEGMENT_ROOM };
    uint8_t file[SECTIONS + sizeof(Elf64_Shdr)] = ELFMAG;
    size_t word = recipe->is_64_bit ? 8 : 4;
    size_t header_size = recipe->is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    size_t section_size = recipe->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    size_t count = 0;
    while (count < RECIPE_SEGMENTS && recipe->segments[count].type != PT_NULL) {
        count++;
    }

    file[EI_CLASS] = recipe->is_64_bit ? ELFCLASS64 : ELFCLASS32;
    file[EI_DATA] = recipe->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    file[EI_VERSION] = EV_CURRENT;
    struct pen pen = {file + EI_NIDENT, recipe->is_big_endian};
    put(&pen, 2, recipe->type != 0 ? recipe->type : ET_EXEC);
    put(&pen, 2, recipe->machine != 0 ? recipe->machine : EM_386);
    put(&pen, 4, EV_CURRENT);
    put(&pen, word, recipe->entry);
    put(&pen, word, header_size);
    put(&pen, word, SECTIONS);
    put(&pen, 4, 0);
    put(&pen, 2, header_size);
    put(&pen, 2, recipe->is_64_bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
    put(&pen, 2, count);
    put(&pen, 2, section_size);
    put(&pen, 2, 1);
    put(&pen, 2, SHN_UNDEF);

    for (size_t i = 0; i < count; i++) {
        const struct recipe_segment *segment = &recipe->segments[i];
        uint64_t offset = (i + 1) * RECIPE_SEGMENT_ROOM;
        put_program_header(&pen, word, segment, offset);
        if (segment->bytes != NULL) {
            memcpy(file + offset, segment->bytes, segment->file_size);
        }
    }
    write_file(path, file, SECTIONS + section_size);
}

bool rig_open(struct rig *rig, const char *path)
{
    image_close(rig->image);
    rig->image = image_open(NULL, 0, path, &rig->error);
    return rig->image != NULL;
}

bool rig_load(struct rig *rig, const char *path)
{
    return rig_open(rig, path) && image_load(rig->image, &rig->ram, &rig->entry, &rig->error);
}

void assert_error(const struct rig *rig, const char *path, const char *words)
{
    const char *message = rig->error.message;
    if (strncmp(message, path, strlen(path)) != 0 || message[strlen(path)] != ':' ||
        strstr(message, words) == NULL || strchr(message, '\n') != NULL) {
        fail_msg("wanted one line about %s with \"%s\", and got: %s", path, words, message);
    }
}

void assert_refused(struct rig *rig, const char *path, const char *words)
{
    assert_false(rig_load(rig, path));
    assert_error(rig, path, words);
}
