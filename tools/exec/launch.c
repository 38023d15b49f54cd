#include "tools/exec/launch.h"

#include "tools/files/runpath.h"
#include "tools/linux/messages.h"
#include "tools/support/programs.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define PADDING "PMUSIM_PADDING="

enum { PADDED_BYTES = 4096 };

/* These say where programs and their parts are. Any other variable would only make counts vary. */
static const char *const passed_variables[] = {"PATH", "HOME", "LD_LIBRARY_PATH", "RUSTUP_HOME",
                                               "CARGO_HOME"};

/* Takes over the setting. */
static void set_variable(struct strings *variables, char *setting)
{
    for (size_t i = 0; i < variables->count; i++) {
        if (strncmp(variables->items[i], setting, strcspn(setting, "=") + 1) == 0) {
            free(variables->items[i]);
            variables->items[i] = setting;
            return;
        }
    }
    strings_add(variables, setting);
}

static void pass_variables(struct launch *launch, const struct view *view)
{
    char *from = view->host_directory;
    char *to = view->guest_directory;
    size_t count = strcmp(from, "/") != 0 && strcmp(to, "/") != 0;
    for (size_t i = 0; i < sizeof passed_variables / sizeof passed_variables[0]; i++) {
        const char *value = getenv(passed_variables[i]);
        if (value != NULL) {
            char *moved = relocated_list(value, &(struct strings){&from, count},
                                         &(struct strings){&to, count});
            set_variable(&launch->variables, text_format("%s=%s", passed_variables[i], moved));
            free(moved);
        }
    }
}

/* The stack begins below the environment, and some counts go by its alignment. */
static void pad_variables(struct strings *variables)
{
    size_t size = sizeof PADDING;
    for (size_t i = 0; i < variables->count; i++) {
        size += strlen(variables->items[i]) + 1;
    }
    strings_add(variables, text_format(PADDING "%*s", (int)(-size % PADDED_BYTES), ""));
}

static struct node *find(const struct launch *launch, struct tree *tree, const char *path)
{
    char *whole = text_format("%s/%s", *path == '/' ? "" : launch->directory, path);
    struct node *node = tree_find(tree, whole);
    free(whole);
    return node;
}

/* A version manager such as pyenv keeps wrappers in ~/.pyenv/shims. It is asked what one runs,
 * whose directory then goes first in PATH, as the wrapper would have put it. */
static void pass_over_shim(struct launch *launch)
{
    static const char ask_manager[] =
        "case $1 in */shims/\"$2\") ;; *) exit ;; esac\n"
        "home=${1%/shims/*}; name=${home##*/}; \"${name#.}\" which \"$2\" 2>/dev/null";
    char *real =
        strstr(launch->program, "/shims/") != NULL
            ? script_first_line(
                  ask_manager, (const char *[]){launch->program, launch->arguments->items[0], NULL})
            : NULL;
    if (real == NULL || *real != '/') {
        free(real);
        return;
    }
    free(launch->program);
    launch->program = real;
    set_variable(&launch->variables,
                 text_format("PATH=%.*s:%s", (int)(strrchr(real, '/') - real), real,
                             launch->variables.items[0] + strlen("PATH=")));
}

static void search(struct launch *launch, struct tree *tree, const char *list)
{
    char *directories = must(strdup(list));
    for (char *rest = directories; rest != NULL && launch->program == NULL;) {
        const char *directory = strsep(&rest, ":");
        char *path =
            text_format("%s/%s", *directory != '\0' ? directory : ".", launch->arguments->items[0]);
        const struct node *node = find(launch, tree, path);
        if (node != NULL && S_ISREG(node->status.st_mode) && (node->status.st_mode & 0111) != 0) {
            launch->program = path;
        } else {
            free(path);
        }
    }
    free(directories);
}

static Elf32_Ehdr elf_header_of(struct tree *tree, const char *directory, const char *path)
{
    char *whole = text_format("%s/%s", *path == '/' ? "" : directory, path);
    int descriptor = tree_open(tree, whole);
    Elf32_Ehdr header = {0};
    bool is_elf = descriptor >= 0 && read(descriptor, &header, sizeof header) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    close(descriptor);
    free(whole);
    return is_elf ? header : (Elf32_Ehdr){0};
}

static bool find_program(struct launch *launch, struct tree *tree, const char *own_path,
                         struct pmusim_error *error)
{
    const char *name = launch->arguments->items[0];
    if (strchr(name, '/') != NULL) {
        launch->program = must(strdup(name));
        return find(launch, tree, name) != NULL ||
               pmusim_fail(error, "%s: cannot open: %s", name, strerror(errno));
    }
    search(launch, tree, launch->variables.items[0] + strlen("PATH="));
    search(launch, tree, own_path); /* in case --env has set another */
    return launch->program != NULL ||
           pmusim_fail(error, "%s: command not found in PATH%s", name,
                       access(name, F_OK) == 0 ? "; for the file here, write ./ before it" : "");
}

static bool all_fit(const struct strings *words, struct pmusim_error *error)
{
    for (size_t i = 0; i < words->count; i++) {
        if (strlen(words->items[i]) >= AGENT_MAX_BYTES) {
            return pmusim_fail(error, "an argument or variable has more than %d bytes",
                               AGENT_MAX_BYTES - 1);
        }
    }
    return true;
}

bool launch_prepare(struct launch *launch, struct tree *tree, const struct view *view,
                    const struct view_options *options, const struct strings *settings,
                    struct pmusim_error *error)
{
    launch->directory = view->guest_directory;
    strings_add_copy(&launch->variables, "PATH=" DEFAULT_PATH);
    strings_add_copy(&launch->variables, "HOME=/root");
    if (options->root == NULL) {
        pass_variables(launch, view);
    }
    if ((launch->flags & RUN_TERMINAL) && getenv("TERM") != NULL) {
        strings_add(&launch->variables, text_format("TERM=%s", getenv("TERM")));
    }
    char *own_path = must(strdup(launch->variables.items[0] + strlen("PATH=")));
    for (size_t i = 0; i < settings->count; i++) {
        set_variable(&launch->variables, must(strdup(settings->items[i])));
    }
    bool is_found = find_program(launch, tree, own_path, error);
    free(own_path);
    if (!is_found) {
        return false;
    }
    if (options->root == NULL) {
        pass_over_shim(launch);
    }
    if (options->directory != NULL) {
        pad_variables(&launch->variables);
    }
    const Elf32_Ehdr header = elf_header_of(tree, launch->directory, launch->program);
    if (header.e_machine == EM_RISCV && header.e_ident[EI_CLASS] == ELFCLASS32) {
        return pmusim_fail(error,
                           "%s: is for 32-bit RISC-V, and Linux here runs only riscv64 programs; "
                           "use 'pmusim run' if it is firmware",
                           launch->program);
    }
    launch->elf_machine = header.e_machine;
    if (launch->elf_machine == EM_NONE) {
        launch->elf_machine = elf_header_of(tree, "", "/bin/sh").e_machine;
    }
    return all_fit(launch->arguments, error) && all_fit(&launch->variables, error) &&
           (strlen(launch->directory) + strlen(launch->program) < 2 * PATH_MAX ||
            pmusim_fail(error, "the program's path is too long"));
}

void launch_answer(struct launch *launch, struct pmusim_exchange *exchange)
{
    const struct strings *arguments = launch->arguments;
    size_t index = launch->sent_count++;
    char *start = (char *)answer_bytes(exchange);
    if (index < arguments->count + launch->variables.count) {
        bool is_argument = index < arguments->count;
        const char *end =
            stpcpy(start, is_argument ? arguments->items[index]
                                      : launch->variables.items[index - arguments->count]);
        answer_with(exchange, is_argument ? AGENT_ARGUMENT : AGENT_VARIABLE, 0,
                    (size_t)(end + 1 - start));
    } else {
        const char *end = stpcpy(stpcpy(start, launch->directory) + 1, launch->program);
        answer_with(exchange, AGENT_RUN, launch->flags, (size_t)(end + 1 - start));
    }
}

void launch_free(struct launch *launch)
{
    free(launch->program);
    strings_free(&launch->variables);
}
