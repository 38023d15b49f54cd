#include "common/map.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { KEY_COUNT = 5000 }; /* enough for the map to grow several times */

static void an_empty_map_has_no_values(void **state)
{
    (void)state;
    const struct map map = {0};
    assert_null(map_get(&map, 0, 0));
    assert_null(map_get_named(&map, ""));
}

static void pairs_keep_their_values_as_the_map_grows(void **state)
{
    (void)state;
    static char values[KEY_COUNT];
    struct map map = {0};
    for (uint64_t i = 0; i < KEY_COUNT; i++) {
        void **place = map_place(&map, i / 50, i % 50 << 40);
        assert_null(*place);
        *place = &values[i];
    }
    for (uint64_t i = 0; i < KEY_COUNT; i++) {
        assert_ptr_equal(map_get(&map, i / 50, i % 50 << 40), &values[i]);
        assert_ptr_equal(*map_place(&map, i / 50, i % 50 << 40), &values[i]);
        assert_null(map_get(&map, i / 50, (i % 50 << 40) + 1));
    }
    assert_int_equal(map.used, KEY_COUNT);
    map_free(&map);
}

static void names_are_compared_by_their_text(void **state)
{
    (void)state;
    struct map map = {0};
    char name[32];
    for (uint32_t i = 0; i < KEY_COUNT; i++) {
        snprintf(name, sizeof name, "name%u", i);
        char *kept = strdup(name);
        *map_place_named(&map, kept) = kept;
    }
    for (uint32_t i = 0; i < KEY_COUNT; i++) {
        snprintf(name, sizeof name, "name%u", i);
        assert_string_equal(map_get_named(&map, name), name);
        assert_string_equal(*map_place_named(&map, name), name);
    }
    assert_null(map_get_named(&map, "name"));
    assert_int_equal(map.used, KEY_COUNT);
    map_free_with_values(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_map_has_no_values),
        cmocka_unit_test(pairs_keep_their_values_as_the_map_grows),
        cmocka_unit_test(names_are_compared_by_their_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
