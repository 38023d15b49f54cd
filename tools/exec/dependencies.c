#include "tools/exec/dependencies.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
#define SHELL_SEPARATORS " \t\r\n;|&<>()'\"`=,"

enum { LINE_BYTES = 4096 };

struct search {
    struct file_tree *files;
    struct strings programs; /* by their paths on the host; each is scanned once */
    struct strings program_directories;
    struct strings library_directories;
};

/* The working directory may have another path in the guest, so a path into it becomes relative. */
static const char *made_relative(const struct search *search, const char *path)
{
    const char *below = path_below(path, search->files->host_directory);
    return below != NULL ? below : path;
}

static void note_directory(const struct search *search, struct strings *directories,
                           const char *file)
{
    char *path =
        *file == '/' ? must(strdup(file)) : path_join(search->files->guest_directory, file);
    *strrchr(path, '/') = '\0';
    if (!strings_contain(directories, path)) {
        strings_add_copy(directories, path);
    }
    free(path);
}

static void add_word(struct search *search, const char *word, bool with_contents);

/* NOLINTBEGIN(misc-no-recursion): a script names programs, which may be scripts */

static void add_words(struct search *search, char *text)
{
    for (const char *word = NULL; (word = strsep(&text, SHELL_SEPARATORS)) != NULL;) {
        add_word(search, word, strcmp(word, ".") != 0);
    }
}

static bool is_shell(const char *program)
{
    static const char *const shells[] = {"sh", "ash", "bash", "dash", "ksh", "zsh"};
    bool is_found = false;
    for (size_t i = 0; i < sizeof shells / sizeof shells[0]; i++) {
        is_found |= strcmp(basename(program), shells[i]) == 0;
    }
    return is_found;
}

/* A script names its interpreter on its first line. One for a shell names more on the others. */
static void scan_script(struct search *search, const char *path, bool is_for_shell)
{
    FILE *file = fopen(path, "re");
    char line[LINE_BYTES];
    for (bool is_first = true;
         file != NULL && (is_first || is_for_shell) && fgets(line, sizeof line, file) != NULL;
         is_first = false) {
        char *rest = line + 2;
        for (const char *word = NULL; is_first && strncmp(line, "#!", 2) == 0 &&
                                      (word = strsep(&rest, " \t\r\n")) != NULL;) {
            is_for_shell |= is_shell(word);
            add_word(search, word, false);
        }
        if (is_for_shell && line[strspn(line, " \t")] != '#') {
            add_words(search, line);
        }
    }
    if (file != NULL) {
        fclose(file);
    }
}

/* Python would ignore its compiled modules, since the copied sources have other modification times.
 * The other directories can be huge, and few programs need them. */
static bool is_left_out(const char *name)
{
    return strcmp(name, "__pycache__") == 0 || strcmp(name, "site-packages") == 0 ||
           strcmp(name, "test") == 0 || text_ends_with(name, ".a");
}

/* PREFIX/bin/python3.11 keeps its own modules in PREFIX/lib/python3.11. */
static void add_own_library(struct search *search, const char *program)
{
    const char *name = basename(program);
    char *path = text_format("%.*s../lib/%s", (int)(name - program), program, name);
    struct stat status;
    struct file_entry *entry = stat(path, &status) == 0 && S_ISDIR(status.st_mode)
                                   ? file_tree_add(search->files, made_relative(search, path))
                                   : NULL;
    if (entry != NULL) {
        file_tree_add_contents(search->files, entry, is_left_out);
    }
    free(path);
}

static bool add_file(struct search *search, const char *path, bool with_contents)
{
    struct file_tree *files = search->files;
    struct file_entry *entry = file_tree_add(files, path);
    if (entry != NULL && entry->kind == AGENT_DIRECTORY && with_contents &&
        (strcmp(entry->source, files->host_directory) == 0 ||
         path_below(entry->source, files->host_directory) != NULL)) {
        file_tree_add_contents(files, entry, NULL);
    }
    if (entry != NULL && entry->kind == AGENT_FILE && (entry->permissions & S_IXUSR) &&
        !strings_contain(&search->programs, entry->source)) {
        strings_add_copy(&search->programs, entry->source);
        add_own_library(search, entry->source);
        scan_script(search, entry->source, false);
    }
    return entry != NULL;
}

/* A version manager such as pyenv keeps wrappers in ~/.pyenv/shims. It is asked what one runs. */
static char *resolve_shim(const char *directory, const char *name)
{
    char *home = must(strndup(directory, strlen(directory) - strlen("/shims")));
    char *manager = text_as_shell_word(basename(home) + (*basename(home) == '.'));
    char *word = text_as_shell_word(name);
    char *command = text_format("%s which %s 2>/dev/null </dev/null", manager, word);
    FILE *answer = popen(command, "re");
    char line[LINE_BYTES] = "";
    bool is_told = answer != NULL && fgets(line, sizeof line, answer) != NULL;
    if (answer != NULL) {
        pclose(answer);
    }
    free(home);
    free(manager);
    free(word);
    free(command);
    return must(strndup(line, is_told ? strcspn(line, "\n") : 0));
}

static char *program_in(const char *directory, const char *name)
{
    char *path = path_join(*directory != '\0' ? directory : ".", name);
    if (text_ends_with(directory, "/shims") && access(path, X_OK) == 0) {
        free(path);
        return resolve_shim(directory, name);
    }
    return path;
}

/* Looks in the host's PATH. Returns the path in the guest, or NULL. */
static char *add_program(struct search *search, const char *name)
{
    const char *variable = getenv("PATH");
    char *directories = must(strdup(variable != NULL ? variable : DEFAULT_PATH));
    char *rest = directories;
    char *found = NULL;
    for (const char *directory = NULL; found == NULL && (directory = strsep(&rest, ":")) != NULL;) {
        char *path = program_in(directory, name);
        const char *relative = made_relative(search, path);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 &&
            add_file(search, relative, false)) {
            note_directory(search, &search->program_directories, relative);
            found = must(strdup(relative));
        }
        free(path);
    }
    free(directories);
    return found;
}

static void add_word(struct search *search, const char *word, bool with_contents)
{
    add_file(search, word, with_contents && strcmp(word, "/") != 0);
    if (*word != '\0' && strchr(word, '/') == NULL) {
        free(add_program(search, word));
    }
}

/* NOLINTEND(misc-no-recursion) */

static void add_argument(struct search *search, const char *argument, const char *previous)
{
    const char *value = strchr(argument, '=');
    add_word(search, argument, true);
    if (value != NULL) {
        add_word(search, value + 1, true);
    }
    if (*previous == '-' && previous[1] != '-' && text_ends_with(previous, "c")) {
        char *text = must(strdup(argument));
        add_words(search, text);
        free(text);
    } else if (is_shell(previous) && access(argument, R_OK) == 0) {
        scan_script(search, argument, true);
    }
}

/* Libraries. */

static bool is_linked_program(const char *path)
{
    Elf32_Ehdr header;
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    bool is_program = fread(&header, sizeof header, 1, file) == 1 &&
                      memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                      (header.e_type == ET_EXEC || header.e_type == ET_DYN) &&
                      (header.e_machine == EM_X86_64 || header.e_machine == EM_386);
    fclose(file);
    return is_program;
}

static bool is_searched_by_default(const char *library)
{
    static const char *const directories[] = {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu"};
    bool is_found = false;
    for (size_t i = 0; i < sizeof directories / sizeof directories[0]; i++) {
        const char *name = path_below(library, directories[i]);
        is_found |= name != NULL && strchr(name, '/') == NULL;
    }
    return is_found;
}

/* From ldd: "\tNAME => PATH (0xADDRESS)", or "\tPATH (0xADDRESS)". */
static void add_listed_library(struct search *search, char *line)
{
    char *address = strrchr(line, '(');
    char *arrow = strstr(line, " => ");
    if (*line != '\t' || address == NULL) {
        return;
    }
    address[-1] = '\0';
    if (arrow != NULL) {
        *arrow = '\0';
        const char *path = made_relative(search, arrow + strlen(" => "));
        if (file_tree_add(search->files, path) != NULL && !is_searched_by_default(path)) {
            note_directory(search, &search->library_directories, path);
        }
        if (strcmp(basename(path), "libc.so.6") == 0) { /* it opens libgcc when a thread exits */
            char *unwinder = text_format("%.*slibgcc_s.so.1", (int)(basename(path) - path), path);
            file_tree_add(search->files, unwinder);
            free(unwinder);
        }
    }
    if (strchr(line, '/') != NULL) {
        file_tree_add(search->files, line + 1);
    }
}

static bool add_libraries_of(struct search *search, const struct strings *programs)
{
    char *words = strings_join(programs, " ");
    char *command = text_format("LC_ALL=C ldd %s 2>/dev/null </dev/null", words);
    FILE *list = popen(command, "re");
    free(command);
    free(words);
    char line[LINE_BYTES];
    while (list != NULL && fgets(line, sizeof line, list) != NULL) {
        add_listed_library(search, line);
    }
    return list != NULL && pclose(list) >= 0;
}

static bool add_libraries(struct search *search, struct pmusim_error *error)
{
    enum { BATCH = 24 }; /* which fits a command line, however long the paths */
    struct strings programs = {0};
    bool is_listed = true;
    for (size_t i = 0, count = search->files->count; is_listed && i < count; i++) {
        const struct file_entry *entry = search->files->entries[i];
        if (entry->kind == AGENT_FILE && is_linked_program(entry->source)) {
            strings_add(&programs, text_as_shell_word(entry->source));
        }
        if (programs.count == BATCH || (programs.count != 0 && i + 1 == count)) {
            is_listed = add_libraries_of(search, &programs);
            strings_free(&programs);
        }
    }
    return is_listed || pmusim_fail(error, "cannot run ldd: %s", strerror(errno));
}

static void make_environment(struct search *search, struct strings *variables)
{
    struct strings path = {0};
    for (size_t i = 0; i < search->program_directories.count; i++) {
        const char *directory = search->program_directories.items[i];
        if (strcmp(directory, "/usr/local/bin") != 0 && strcmp(directory, "/usr/bin") != 0 &&
            strcmp(directory, "/bin") != 0) {
            strings_add_copy(&path, directory);
        }
    }
    strings_add_copy(&path, DEFAULT_PATH);
    char *programs = strings_join(&path, ":");
    char *libraries = strings_join(&search->library_directories, ":");
    strings_add(variables, text_format("PATH=%s", programs));
    strings_add_copy(variables, "HOME=/run");
    if (*libraries != '\0') {
        strings_add(variables, text_format("LD_LIBRARY_PATH=%s", libraries));
    }
    free(programs);
    free(libraries);
    strings_free(&path);
}

static bool add_command(struct search *search, const struct strings *command,
                        struct dependencies *dependencies, struct pmusim_error *error)
{
    const char *name = command->items[0];
    if (strchr(name, '/') == NULL) {
        dependencies->program = add_program(search, name);
    } else if (add_file(search, name, false)) {
        dependencies->program = must(strdup(name));
    } else {
        return pmusim_fail(error, "%s: cannot open: %s", name, strerror(errno));
    }
    if (dependencies->program == NULL) {
        return pmusim_fail(error, "%s: command not found in PATH%s", name,
                           access(name, F_OK) == 0 ? "; for the file here, write ./ before it"
                                                   : "");
    }
    for (size_t i = 1; i < command->count; i++) {
        add_argument(search, command->items[i], command->items[i - 1]);
    }
    return true;
}

static bool add_copies(struct search *search, const struct strings *copies,
                       struct pmusim_error *error)
{
    for (size_t i = 0; i < copies->count; i++) {
        struct file_entry *entry = file_tree_add(search->files, copies->items[i]);
        if (entry == NULL) {
            return pmusim_fail(error, "--copy: %s: cannot open: %s", copies->items[i],
                               strerror(errno));
        }
        if (entry->kind == AGENT_DIRECTORY) {
            file_tree_add_contents(search->files, entry, NULL);
        }
        add_file(search, copies->items[i], false);
    }
    return true;
}

static bool check_size(const struct file_tree *files, struct pmusim_error *error)
{
    return files->bytes <= files->most_bytes ||
           pmusim_fail(error,
                       "the command's files take more than the %zu MiB that this machine has for "
                       "them; name fewer, or raise --memory",
                       (size_t)(files->most_bytes >> 20));
}

bool dependencies_find(struct dependencies *dependencies, struct file_tree *files,
                       const struct strings *command, const struct strings *copies,
                       struct pmusim_error *error)
{
    struct search search = {.files = files};
    bool is_found =
        add_copies(&search, copies, error) && add_command(&search, command, dependencies, error) &&
        check_size(files, error) && add_libraries(&search, error) && check_size(files, error);
    make_environment(&search, &dependencies->variables);
    strings_free(&search.programs);
    strings_free(&search.program_directories);
    strings_free(&search.library_directories);
    return is_found;
}

void dependencies_free(struct dependencies *dependencies)
{
    free(dependencies->program);
    strings_free(&dependencies->variables);
}
