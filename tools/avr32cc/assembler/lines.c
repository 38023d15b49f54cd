/* The source line of each instruction, as one compilation unit of DWARF 3. */
#include "tools/avr32cc/assembler/program.h"

#include <dwarf.h>
#include <elf.h>
#include <string.h>

struct table {
    struct buffer files, rows;
    struct map numbers; /* of the files */
    uint32_t file_count;
    uint32_t file, line, address; /* DWARF's registers */
    const struct output *output;  /* of the current sequence */
    uint32_t end;                 /* of its last instruction */
};

static void put(struct buffer *buffer, uint32_t size, uint32_t value)
{
    while (size-- > 0) {
        (void)fputc((uint8_t)(value >> 8 * size), buffer->file);
    }
}

static void put_text(struct buffer *buffer, const char *text, size_t size)
{
    (void)fwrite(text, 1, size, buffer->file);
}

/* The operand is in LEB128, whose signed form also suits unsigned numbers. */
static void put_operation(struct buffer *buffer, uint8_t opcode, int64_t operand)
{
    put(buffer, 1, opcode);
    for (; operand < -64 || operand > 63; operand >>= 7) {
        put(buffer, 1, 0x80 | (operand & 0x7F));
    }
    put(buffer, 1, operand & 0x7F);
}

static void end_sequence(struct table *table)
{
    if (table->output != NULL) {
        put_operation(&table->rows, DW_LNS_advance_pc, table->end - table->address);
        put(&table->rows, 3, 1 << 8 | DW_LNE_end_sequence);
    }
}

static uint32_t file_number(struct table *table, const char *name)
{
    void **number = map_by_name(&table->numbers, name);
    if (*number == NULL) {
        *number = NEW(uint32_t);
        *(uint32_t *)*number = ++table->file_count;
        put_text(&table->files, name, strlen(name) + 1);
        put(&table->files, 3, 0); /* its directory, time and size */
    }
    return *(uint32_t *)*number;
}

static bool add_row(struct item *item, void *context)
{
    struct table *table = context;
    if (item->kind != ITEM_INSTRUCTION || item->position.file[0] == '\0') {
        return false;
    }
    if (item->output != table->output) {
        end_sequence(table);
        put(&table->rows, 3, 5 << 8 | DW_LNE_set_address);
        put(&table->rows, 4, item->address);
        table->output = item->output;
        table->address = item->address;
        table->file = 0;
        table->line = 1;
    }
    uint32_t file = file_number(table, item->position.file);
    if (file != table->file || item->position.line != table->line) {
        if (file != table->file) {
            put_operation(&table->rows, DW_LNS_set_file, file);
        }
        put_operation(&table->rows, DW_LNS_advance_line,
                      (int64_t)item->position.line - table->line);
        put_operation(&table->rows, DW_LNS_advance_pc, item->address - table->address);
        put(&table->rows, 1, DW_LNS_copy);
        table->file = file;
        table->line = item->position.line;
        table->address = item->address;
    }
    table->end = item->address + item->size;
    return false;
}

/* Puts the length and the version in front. */
static struct text as_unit(struct buffer *body, uint32_t version)
{
    struct text text = buffer_close(body);
    struct buffer unit;
    buffer_open(&unit);
    put(&unit, 4, (uint32_t)text.size + 2);
    put(&unit, 2, version);
    put_text(&unit, text.data, text.size);
    return buffer_close(&unit);
}

static struct text line_section(const struct program *program)
{
    /* Instruction size, is_stmt, line base and range, opcode base, the operand counts of the nine
     * standard opcodes, and the end of the directories. */
    static const char parameters[] = {1, 1, 0, 1, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0};
    struct table table = {0};
    buffer_open(&table.files);
    buffer_open(&table.rows);
    visit_items(program, add_row, &table);
    end_sequence(&table);
    struct text files = buffer_close(&table.files);
    struct text rows = buffer_close(&table.rows);

    struct buffer body;
    buffer_open(&body);
    put(&body, 4, (uint32_t)(sizeof parameters + files.size + 1));
    put_text(&body, parameters, sizeof parameters);
    put_text(&body, files.data, files.size + 1);
    put_text(&body, rows.data, rows.size);
    return as_unit(&body, 3);
}

void describe_lines(const struct program *program, struct debug_section *sections)
{
    static const char abbreviations[] = {1,
                                         DW_TAG_compile_unit,
                                         DW_CHILDREN_no,
                                         DW_AT_stmt_list,
                                         DW_FORM_data4,
                                         DW_AT_low_pc,
                                         DW_FORM_addr,
                                         DW_AT_high_pc,
                                         DW_FORM_addr,
                                         0,
                                         0,
                                         0};
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (size_t i = 0; i < program->outputs.count; i++) {
        const struct output *output = program->outputs.items[i];
        if (output->size > 0 && (output->flags & SHF_EXECINSTR) != 0) {
            low = output->address < low ? output->address : low;
            high = output->address + output->size > high ? output->address + output->size : high;
        }
    }
    struct buffer unit;
    buffer_open(&unit);
    put(&unit, 4, 0); /* where the abbreviations are */
    put(&unit, 1, 4); /* the size of an address */
    put(&unit, 1, 1); /* the abbreviation */
    put(&unit, 4, 0); /* where the lines are */
    put(&unit, 4, low < high ? low : 0);
    put(&unit, 4, high);

    sections[0] = (struct debug_section){".debug_abbrev", {abbreviations, sizeof abbreviations}};
    sections[1] = (struct debug_section){".debug_info", as_unit(&unit, 3)};
    sections[2] = (struct debug_section){".debug_line", line_section(program)};
}
