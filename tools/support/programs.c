#include "tools/support/programs.h"

#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

char *script_first_line(const char *script, const char *const *arguments)
{
    struct strings words = {0};
    for (; *arguments != NULL; arguments++) {
        strings_add(&words, text_as_shell_word(*arguments));
    }
    char *joined = strings_join(&words, " ");
    char *command = text_format("exec </dev/null; set -- %s; %s", joined, script);
    FILE *output = popen(command, "re");
    char *line = NULL;
    size_t capacity = 0;
    if (output != NULL && getline(&line, &capacity, output) > 0 && *line != '\n') {
        line[strcspn(line, "\n")] = '\0';
    } else {
        free(line);
        line = NULL;
    }
    if (output != NULL) {
        while (fgetc(output) != EOF) {
        }
        pclose(output);
    }
    free(command);
    free(joined);
    strings_free(&words);
    return line;
}
