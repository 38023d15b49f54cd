#include "tools/support/command.h"

#include "tools/support/message.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_OPTIONS = 48,

    /* What getopt_long returns, besides letters. */
    OPERAND = 1,
    HELP = 'h',
    VALUE_MISSING = ':',
    FIRST_LONG_OPTION = 256,
};

/* A command's tables, joined. */
struct option_list {
    const char *command_name;
    struct command_option options[MAX_OPTIONS + 1];
};

struct getopt_tables {
    char letters[2 * MAX_OPTIONS + 4];
    struct option names[MAX_OPTIONS + 2];
};

static void join_tables(const struct command *command, struct option_list *list)
{
    *list = (struct option_list){.command_name = command->name};
    size_t count = 0;
    for (size_t i = 0; i < sizeof command->options / sizeof command->options[0]; i++) {
        for (const struct command_option *option = command->options[i];
             option != NULL && option->name != NULL; option++) {
            assert(count < MAX_OPTIONS);
            list->options[count++] = *option;
        }
    }
}

static int option_key(const struct option_list *list, const struct command_option *option)
{
    return option->letter != '\0' ? option->letter
                                  : FIRST_LONG_OPTION + (int)(option - list->options);
}

static const struct command_option *find_option(const struct option_list *list, int key)
{
    for (const struct command_option *option = list->options; option->name != NULL; option++) {
        if (option_key(list, option) == key) {
            return option;
        }
    }
    return NULL;
}

static void make_tables(const struct option_list *list, struct getopt_tables *tables)
{
    /* '-' gives operands in their place, and ':' leaves the messages to the caller. */
    *tables = (struct getopt_tables){"-:h", {{"help", no_argument, NULL, HELP}}};
    char *letter = strchr(tables->letters, '\0');
    struct option *name = &tables->names[1];
    for (const struct command_option *option = list->options; option->name != NULL; option++) {
        *name++ = (struct option){option->name, option->value ? required_argument : no_argument,
                                  NULL, option_key(list, option)};
        if (option->letter != '\0') {
            *letter++ = option->letter;
            letter = stpcpy(letter, option->value != NULL ? ":" : "");
        }
    }
}

static void print_option(const struct command_option *option)
{
    char name[64];
    snprintf(name, sizeof name, "--%s %s", option->name, option->value ? option->value : "");
    if (option->letter != '\0') {
        printf("  -%c, %-26s%s\n", option->letter, name, option->help);
    } else {
        printf("      %-26s%s\n", name, option->help);
    }
}

static void print_help(const struct command *command, const struct option_list *list)
{
    printf("Usage: pmusim %s %s\n\n%s.\n\nOptions:\n", command->name, command->synopsis,
           command->summary);
    for (const struct command_option *option = list->options; option->name != NULL; option++) {
        print_option(option);
    }
    print_option(&(struct command_option){"help", NULL, "show this help", NULL, HELP});
    printf("\n%s", command->details);
}

static bool fail_option(const struct option_list *list, int key, const char *word,
                        struct pmusim_error *error)
{
    const struct command_option *known = find_option(list, optopt);
    if (known != NULL && key == VALUE_MISSING) {
        return pmusim_fail(error, "--%s needs a value: --%s %s", known->name, known->name,
                           known->value);
    }
    if (known != NULL) {
        return pmusim_fail(error, "--%s takes no value", known->name);
    }

    struct word_list names = {0};
    for (const struct command_option *option = list->options; option->name != NULL; option++) {
        word_list_add(&names, "--", option->name);
    }
    return pmusim_fail(error, "unknown option '%s'; the options of %s are: %s, --help", word,
                       list->command_name, names.text);
}

static bool take_argument(const struct option_list *list, int key, const char *word, void *settings,
                          struct pmusim_error *error)
{
    const struct command_option *option = find_option(list, key);
    if (option == NULL) {
        return fail_option(list, key, word, error);
    }
    struct pmusim_error cause;
    return option->take(settings, optarg, &cause) ||
           pmusim_fail(error, "--%s: %s", option->name, cause.message);
}

bool command_parse(const struct command *command, int argc, char **argv, void *settings,
                   int *status)
{
    struct option_list list;
    join_tables(command, &list);
    struct getopt_tables tables;
    make_tables(&list, &tables);

    struct pmusim_error error;
    bool is_valid = true;
    bool has_operand = false;
    optind = 0; /* starts afresh, at argv[1] */
    for (int word = 1; is_valid; word = optind) {
        int key = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (key == HELP) {
            print_help(command, &list);
            *status = 0;
            return false;
        }
        if (key == -1) {
            break;
        }
        if (key == OPERAND && command->operands_end_options) {
            optind = word;
            break;
        }
        has_operand |= key == OPERAND;
        is_valid = key == OPERAND ? command->take_operand(settings, argv[word], &error)
                                  : take_argument(&list, key, argv[word], settings, &error);
    }
    for (int word = optind; is_valid && word < argc; word++) { /* those after "--" */
        is_valid = command->take_operand(settings, argv[word], &error);
    }
    if (is_valid && !has_operand && optind >= argc && command->required_operand != NULL) {
        is_valid = pmusim_fail(&error, "no %s given; usage: pmusim %s %s",
                               command->required_operand, command->name, command->synopsis);
    }
    *status = is_valid ? 0 : refuse(&error);
    return is_valid;
}
