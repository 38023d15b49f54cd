/* What the files of the assembler share. */
#ifndef AVR32CC_ASSEMBLER_PROGRAM_H
#define AVR32CC_ASSEMBLER_PROGRAM_H

#include "tools/avr32cc/assembler/assembler.h"

struct position {
    const char *file;
    uint32_t line; /* or 0 */
};

struct statement {
    const char *text; /* without comments, or blanks at its ends */
    struct position position;
};

enum item_kind {
    ITEM_LABEL,       /* a symbol's definition as its address */
    ITEM_VALUE,       /* or as `text` */
    ITEM_INSTRUCTION, /* `text`; `value` is its word */
    ITEM_NUMBER,      /* `text`, in `size` bytes */
    ITEM_BYTES,       /* `size` bytes of `text` */
    ITEM_SPACE,       /* `text` bytes of `value` */
    ITEM_ALIGNMENT,   /* to a multiple of `value` */
    ITEM_ORIGIN,      /* to `text` bytes past the start of its section */
    ITEM_ADDRESS,     /* of a linker script: to the address `text` */
};

/* A statement that has a place in a section. */
struct item {
    enum item_kind kind;
    struct position position;
    struct unit *unit;
    struct section *section;
    uint32_t order; /* within the unit */
    const char *text;
    int64_t value;
    bool is_settled; /* `value` depends on no address */
    bool is_busy;    /* being evaluated */
    uint32_t address, size;
    struct output *output;
};

struct symbol {
    const char *name;
    struct list definitions; /* of items; more than one after .set, and for numbered labels */
    const struct item *size;
    bool is_used, is_global, is_weak;
    uint8_t type; /* STT_... */
};

struct section {
    const char *name;
    uint32_t flags; /* SHF_... */
    uint32_t alignment;
    struct list items;
    uint32_t address;
    bool is_placed;
};

/* One input file, or the linker script. */
struct unit {
    struct program *program;
    struct list sections, symbols;
    struct map sections_by_name, symbols_by_name;
    uint32_t item_count;
    const struct item *last_use; /* of any name */
    bool is_linked;
};

/* A section of the ELF file, or without a name, what the script has between two of them. */
struct output {
    const char *name;
    struct list sections;
    uint32_t flags, alignment;
    uint32_t address, size;
    uint8_t *bytes; /* NULL if it is writable and all zero */
    uint32_t index; /* in the file; 0 if it is empty */
};

enum phase { PHASE_READING, PHASE_LAYOUT, PHASE_FINAL };

struct program {
    enum phase phase;
    struct list units, outputs;
    struct map globals;      /* the symbol that defines each name */
    struct map instructions; /* a settled item for each text */
    const struct item *entry;
    uint32_t entry_address;
};

/* program.c */

const char *position_text(struct position position);
_Noreturn void fail_at(struct position position, const char *format, ...) PMUSIM_PRINTF(2);
struct unit *add_unit(struct program *program);
struct section *section_named(struct unit *unit, const char *name);
struct symbol *symbol_named(struct unit *unit, const char *name);
struct item *add_item(struct unit *unit, struct section *section, enum item_kind kind,
                      struct position position, const char *text);
void define(struct symbol *symbol, struct item *item);

/* text.c */

struct list split_statements(const char *name, struct text text, bool at_line_ends);
const char *skip_blanks(const char *text);
char *trimmed(const char *start, const char *end);

/* Reads a plain or a quoted name and the blanks after it, or returns NULL. */
char *take_name(const char **at);

/* Splits at the commas that are outside quotes and brackets. */
struct list split_operands(const char *text);

/* Reads one character of a string or of a character constant. */
uint8_t take_character(const char **at);
struct text string_value(const char *operand, struct position position);

/* expression.c */

/* While reading, `*is_unknown` is set if the value depends on an address or on a later line. */
int64_t evaluate_span(const struct item *item, const char *text, size_t length, bool *is_unknown);
int64_t evaluate(const struct item *item, const char *text);
int64_t value_of(struct item *definition);

/* directives.c */

struct reader {
    struct unit *unit;
    struct section *section, *previous;
    struct list section_stack;
    struct position position; /* of the current statement */
    struct position source;   /* from .loc, if `file` is set */
    struct map files;         /* from .file */
    struct map macros;
    uint32_t expansions, depth, statements;
};

struct item *read_item(struct reader *reader, enum item_kind kind, const char *text);
int64_t read_constant(struct reader *reader, const char *text);
void read_assignment(struct reader *reader, const char *name, const char *text);
void read_directive(struct reader *reader, const char *name, const char *operands);

/* layout.c */

void read_instruction(struct item *item);
void lay_out(struct program *program);

/* Visits the items in order, and returns whether `visit` returned true for any. */
bool visit_items(const struct program *program, bool (*visit)(struct item *item, void *context),
                 void *context);

/* script.c */

void read_script(struct program *program, struct unit *unit, const char *name, struct text text,
                 struct list *rules);

/* Where the script takes input sections. */
struct rule {
    struct output *output; /* NULL to discard them */
    struct list patterns;  /* none if the rule only holds `own` */
    struct section *own;   /* the script's assignments */
};

/* lines.c */

struct debug_section {
    const char *name;
    struct text contents;
};

enum { DEBUG_SECTION_COUNT = 3 };

void describe_lines(const struct program *program, struct debug_section *sections);

#endif
