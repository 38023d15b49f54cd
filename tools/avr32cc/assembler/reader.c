/* Reads a file's statements, and expands its macros, repetitions and conditions. */
#include "tools/avr32cc/assembler/program.h"

#include <ctype.h>
#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): macros and blocks nest */

enum { DEEPEST = 200, MOST_STATEMENTS = 4000000 };

static const char prelude[] = ".macro lda.w to, value\n"
                              "mov \\to, lo(\\value)\n"
                              "orh \\to, hi(\\value)\n"
                              ".endm\n"
                              ".macro call target\n"
                              "rcall \\target\n"
                              ".endm\n";

struct parameter {
    const char *name;
    const char *value; /* the default, in a macro's own list; NULL if it is required */
    bool takes_rest;
};

struct macro {
    struct parameter *parameters;
    size_t count;
    struct list body;
};

static void read_statements(struct reader *reader, struct list statements);

static struct list slice(struct list list, size_t from, size_t to)
{
    return (struct list){list.items + from, to - from};
}

/* Skips the statement's labels, and returns its first word or "". */
static const char *keyword_of(const struct statement *statement, const char **operands)
{
    for (*operands = statement->text;; *operands = skip_blanks(*operands + 1)) {
        const char *word = take_name(operands);
        if (word == NULL || **operands != ':') {
            return word != NULL ? word : "";
        }
    }
}

/* Blocks. */

static const char *closer_of(const char *word)
{
    return strcmp(word, ".macro") == 0                               ? ".endm"
           : strcmp(word, ".rept") == 0 || strcmp(word, ".irp") == 0 ? ".endr"
           : starts_with(word, ".if")                                ? ".endif"
                                                                     : NULL;
}

/* Finds the statement that closes the block at `start`, or that begins its next alternative. */
static size_t find_end(struct list statements, size_t start, const char *closer)
{
    uint32_t depth = 0;
    for (size_t i = start + 1; i < statements.count; i++) {
        const char *operands = NULL;
        const char *word = keyword_of(statements.items[i], &operands);
        bool closes = strcmp(word, closer) == 0;
        if (depth == 0 &&
            (closes || (strcmp(closer, ".endif") == 0 && starts_with(word, ".else")))) {
            return i;
        }
        depth += closer_of(word) != NULL && strcmp(closer_of(word), closer) == 0;
        depth -= closes;
    }
    const struct statement *first = statements.items[start];
    fail_at(first->position, "`%s` has no %s", first->text, closer);
}

static bool holds(struct reader *reader, const char *word, const char *operands)
{
    if (strcmp(word, ".ifdef") == 0 || strcmp(word, ".ifndef") == 0) {
        return (symbol_named(reader->unit, operands)->definitions.count > 0) == (word[3] == 'd');
    }
    if (strcmp(word, ".ifb") == 0 || strcmp(word, ".ifnb") == 0) {
        return (*operands == '\0') == (word[3] == 'b');
    }
    if (strcmp(word, ".if") == 0 || strcmp(word, ".elseif") == 0) {
        return read_constant(reader, operands) != 0;
    }
    if (strcmp(word, ".else") != 0) {
        fail_at(reader->position, "the directive %s is not supported", word);
    }
    return true;
}

static size_t read_condition(struct reader *reader, struct list statements, size_t at)
{
    for (bool done = false;;) {
        const char *operands = NULL;
        const char *word = keyword_of(statements.items[at], &operands);
        if (strcmp(word, ".endif") == 0) {
            return at;
        }
        size_t end = find_end(statements, at, ".endif");
        if (!done && holds(reader, word, operands)) {
            read_statements(reader, slice(statements, at + 1, end));
            done = true;
        }
        at = end;
    }
}

/* Macros. */

static const char *substitute(const struct reader *reader, const struct macro *call,
                              const char *text)
{
    const char *result = "";
    for (const char *mark; (mark = strchr(text, '\\')) != NULL;) {
        const char *value = "\\";
        size_t length = 0;
        while (isalnum((unsigned char)mark[1 + length]) || mark[1 + length] == '_') {
            length++;
        }
        size_t i = 0;
        while (i < call->count && (strlen(call->parameters[i].name) != length ||
                                   !starts_with(mark + 1, call->parameters[i].name))) {
            i++;
        }
        if (i < call->count) {
            value = call->parameters[i].value;
        } else if (mark[1] == '@') {
            value = format_text("%u", reader->expansions);
            length = 1;
        } else {
            length = starts_with(mark, "\\()") ? 2 : 0;
            value = length > 0 ? "" : value;
        }
        result = format_text("%s%.*s%s", result, (int)(mark - text), text, value);
        text = mark + 1 + length;
    }
    result = format_text("%s%s", result, text);
    if (strlen(result) > UINT16_MAX) {
        fail_at(reader->position, "a macro expands to a statement of more than 64 KiB");
    }
    return trimmed(result, result + strlen(result));
}

/* All that a macro expands to has the position of its use. */
static void expand(struct reader *reader, const struct macro *call)
{
    struct list expansion = {0};
    for (size_t i = 0; i < call->body.count; i++) {
        const struct statement *original = call->body.items[i];
        struct statement *copy = NEW(struct statement);
        *copy = (struct statement){substitute(reader, call, original->text), reader->position};
        list_add(&expansion, copy);
    }
    reader->expansions++;
    read_statements(reader, expansion);
}

static void define_macro(struct reader *reader, const char *operands, struct list body)
{
    const char *name = take_name(&operands);
    struct list declared = split_operands(skip_blanks(operands + (*operands == ',')));
    struct macro *macro = NEW(struct macro);
    *macro =
        (struct macro){allocate(declared.count, sizeof(struct parameter)), declared.count, body};
    bool valid = name != NULL;
    for (size_t i = 0; i < declared.count; i++) {
        const char *rest = declared.items[i];
        struct parameter *parameter = &macro->parameters[i];
        parameter->name = take_name(&rest);
        parameter->takes_rest = strcmp(rest, ":vararg") == 0;
        parameter->value = *rest == '='                ? skip_blanks(rest + 1)
                           : strcmp(rest, ":req") != 0 ? ""
                                                       : NULL;
        valid &= parameter->name != NULL &&
                 (*rest == '\0' || *rest == '=' || parameter->takes_rest || !parameter->value);
    }
    if (!valid) {
        fail_at(reader->position, ".macro takes a name, and parameters with commas between them");
    }
    *map_by_name(&reader->macros, name) = macro;
}

/* Takes "NAME=" off an argument, and returns the index of that parameter, or else `next`. */
static size_t parameter_for(const struct macro *macro, const char **argument, size_t next)
{
    const char *rest = *argument;
    const char *name = take_name(&rest);
    for (size_t i = 0; name != NULL && rest[0] == '=' && rest[1] != '=' && i < macro->count; i++) {
        if (strcmp(name, macro->parameters[i].name) == 0) {
            *argument = skip_blanks(rest + 1);
            return i;
        }
    }
    return next;
}

/* A string loses its quotes, as in GNU as, unless the macro is one of the prelude's. */
static void call_macro(struct reader *reader, const struct macro *macro, const char *operands)
{
    const struct statement *first = macro->body.count > 0 ? macro->body.items[0] : NULL;
    bool unquotes = first == NULL || first->position.file != prelude;
    struct macro call = {allocate(macro->count, sizeof *call.parameters), macro->count,
                         macro->body};
    memcpy(call.parameters, macro->parameters, macro->count * sizeof *call.parameters);
    struct list arguments = split_operands(operands);
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        size_t index = parameter_for(macro, &argument, i);
        if (index >= macro->count) {
            fail_at(reader->position, "`%s` is more than the macro's parameters take", operands);
        }
        size_t length = strlen(argument);
        if (call.parameters[index].takes_rest) {
            while (++i < arguments.count) {
                argument = format_text("%s, %s", argument, (const char *)arguments.items[i]);
            }
        } else if (unquotes && length > 1 && argument[0] == '"' && argument[length - 1] == '"') {
            argument = copy_text(argument + 1, length - 2);
        }
        call.parameters[index].value = length > 0 ? argument : call.parameters[index].value;
    }
    for (size_t i = 0; i < call.count; i++) {
        if (call.parameters[i].value == NULL) {
            fail_at(reader->position, "the macro needs a value for '%s'", call.parameters[i].name);
        }
    }
    expand(reader, &call);
}

/* Statements. */

static void count_statement(struct reader *reader)
{
    if (++reader->statements > MOST_STATEMENTS) {
        fail_at(reader->position, "the file expands to more than %d statements", MOST_STATEMENTS);
    }
}

static size_t read_block(struct reader *reader, struct list statements, size_t at, const char *word,
                         const char *operands)
{
    if (starts_with(word, ".if")) {
        return read_condition(reader, statements, at);
    }
    size_t end = find_end(statements, at, closer_of(word));
    struct list body = slice(statements, at + 1, end);
    if (strcmp(word, ".macro") == 0) {
        define_macro(reader, operands, body);
    } else if (strcmp(word, ".rept") == 0) {
        for (int64_t left = read_constant(reader, operands); left > 0; left--) {
            count_statement(reader);
            read_statements(reader, body);
        }
    } else {
        struct list values = split_operands(operands);
        for (size_t i = 1; i < values.count; i++) {
            struct parameter parameter = {values.items[0], values.items[i], false};
            expand(reader, &(struct macro){&parameter, 1, body});
        }
    }
    return end;
}

static void read_statements(struct reader *reader, struct list statements)
{
    if (++reader->depth > DEEPEST) {
        fail_at(reader->position, "macros and blocks are nested too deeply");
    }
    for (size_t i = 0; i < statements.count; i++) {
        const struct statement *statement = statements.items[i];
        reader->position = statement->position;
        count_statement(reader);
        const char *text = statement->text;
        const char *rest = text;
        const char *word = take_name(&rest);
        for (; word != NULL && *rest == ':'; word = take_name(&rest)) {
            define(symbol_named(reader->unit, word), read_item(reader, ITEM_LABEL, NULL));
            text = rest = skip_blanks(rest + 1);
        }
        const struct macro *macro = word != NULL ? map_get_named(&reader->macros, word) : NULL;
        if (word != NULL && *rest == '=') {
            read_assignment(reader, word, rest + 1);
        } else if (word != NULL && closer_of(word) != NULL) {
            i = read_block(reader, statements, i, word, rest);
        } else if (macro != NULL) {
            call_macro(reader, macro, rest);
        } else if (word != NULL && word[0] == '.') {
            read_directive(reader, word, rest);
        } else if (*text != '\0') {
            read_instruction(read_item(reader, ITEM_INSTRUCTION, text));
        }
    }
    reader->depth--;
}

/* NOLINTEND(misc-no-recursion) */

void program_read(struct program *program, const char *name, struct text assembly, bool is_member)
{
    struct reader reader = {.unit = add_unit(program)};
    reader.unit->is_linked = !is_member;
    reader.section = reader.previous = section_named(reader.unit, ".text");
    read_statements(&reader,
                    split_statements(prelude, (struct text){prelude, strlen(prelude)}, true));
    read_statements(&reader, split_statements(name, assembly, true));
}
