#include "kernel/words.h"

#include "runtime/string.h"

static bool is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

struct word word_next(const char **text)
{
    while (is_blank(**text)) {
        ++*text;
    }
    struct word word = {*text, 0};
    for (; **text != '\0' && !is_blank(**text); ++*text) {
        word.length++;
    }
    return word;
}

bool word_strip(struct word *word, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length > word->length || memcmp(word->text, prefix, length) != 0) {
        return false;
    }
    word->text += length;
    word->length -= length;
    return true;
}

bool word_is(struct word word, const char *text)
{
    return word_strip(&word, text) && word.length == 0;
}

bool word_number(struct word word, uint32_t *number)
{
    *number = 0;
    for (size_t i = 0; i < word.length; i++) {
        uint32_t digit = (uint32_t)(word.text[i] - '0');
        if (digit > 9 || *number > (UINT32_MAX - digit) / 10) {
            return false;
        }
        *number = *number * 10 + digit;
    }
    return word.length != 0;
}
