/* Random requests, many of which no kernel would send, on a tree in a directory of the test's own.
 */
#include "guest-tests/agent/protocol.h"
#include "tools/files/server.h"

#include <fcntl.h>
#include <ftw.h>
#include <linux/fuse.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include <cmocka.h>

enum { SEEDS = 40, REQUESTS = 1500, OPEN_DIRECTORIES = 16 };

static char top[PATH_MAX];
static uint64_t sum;

static int add_to_sum(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)kind, (void)place;
    char bytes[PATH_MAX] = "";
    int file = S_ISREG(status->st_mode) ? open(path, O_RDONLY) : -1;
    assert_true(file < 0 || read(file, bytes, sizeof bytes - 1) >= 0);
    close(file);
    const uint64_t facts[] = {status->st_ino,
                              status->st_mode,
                              (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec,
                              (uint64_t)status->st_mtim.tv_nsec,
                              status->st_nlink,
                              XXH3_64bits(bytes, sizeof bytes)};
    sum += XXH3_64bits_withSeed(facts, sizeof facts, XXH3_64bits(path, strlen(path)));
    return 0;
}

static uint64_t hash_of(const char *directory)
{
    sum = 0;
    assert_int_equal(nftw(directory, add_to_sum, OPEN_DIRECTORIES, FTW_PHYS), 0);
    return sum;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void make_files(void)
{
    static const char *const directories[] = {"place", "place/in", "place/in/a", "out", "out/a"};
    static const char *const files[] = {"place/in/b", "place/in/a/b", "out/b", "out/a/b"};
    strcpy(top, "/tmp/pmusim-server-XXXXXX");
    assert_non_null(mkdtemp(top));
    assert_int_equal(chdir(top), 0);
    assert_non_null(getcwd(top, sizeof top));
    for (size_t i = 0; i < sizeof directories / sizeof directories[0]; i++) {
        assert_int_equal(mkdir(directories[i], ACCESSPERMS), 0);
    }
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        int file = creat(files[i], DEFFILEMODE);
        assert_int_equal(write(file, "text", 4), 4);
        close(file);
    }
    assert_int_equal(symlink("../../out", "place/in/out"), 0);
    assert_int_equal(symlink("../../out/b", "place/in/c"), 0);
}

static uint32_t below(uint64_t *random, size_t limit)
{
    *random = XXH3_64bits(random, sizeof *random);
    return (uint32_t)(*random % limit);
}

static char *add_names(uint64_t *random, char *next)
{
    static const char *const names[] = {"a",   "b",   "c",  "in",    "place",
                                        "out", "out", "..", "out/b", ""};
    for (int i = 0; i < 2; i++) {
        next = stpcpy(next, names[below(random, sizeof names / sizeof names[0])]) + 1;
    }
    return next;
}

#define PUT(next, type, ...) mempcpy(next, &(struct type){__VA_ARGS__}, sizeof(struct type))

/* Returns the end of the request's own part. */
static char *add_operation(uint64_t *random, uint32_t code, uint64_t node, char *next)
{
    switch (code) {
    case FUSE_SETATTR:
        return PUT(next, fuse_setattr_in,
                   .valid = below(random, 64) & ~(uint32_t)(FATTR_UID | FATTR_GID),
                   .size = below(random, 9), .mode = 0700 | below(random, 64),
                   .mtime = below(random, 999));
    case FUSE_MKDIR:
        return add_names(random, PUT(next, fuse_mkdir_in, .mode = ACCESSPERMS));
    case FUSE_SYMLINK:
        next = stpcpy(next, below(random, 2) ? "a" : "c") + 1;
        return next + sprintf(next, "%s/%s", top, below(random, 2) ? "out" : "out/b") + 1;
    case FUSE_CREATE:
        return add_names(random, PUT(next, fuse_create_in, .flags = O_RDWR, .mode = DEFFILEMODE));
    case FUSE_RENAME:
    case FUSE_LINK:
        return add_names(random, PUT(next, fuse_rename_in, node));
    case FUSE_OPEN:
        return PUT(next, fuse_open_in,
                   .flags = below(random, 3) | (below(random, 2) ? O_TRUNC : 0));
    case FUSE_READ:
    case FUSE_READDIR:
    case FUSE_WRITE:
    case FUSE_RELEASE:
        return add_names(random, PUT(next, fuse_write_in, .offset = below(random, 3), .size = 99));
    default:
        return add_names(random, next);
    }
}

/* Returns whether the request has succeeded. */
static bool send_random_request(struct server *server, uint64_t *random)
{
    static const uint32_t codes[] = {FUSE_LOOKUP,  FUSE_LOOKUP,  FUSE_LOOKUP,   FUSE_LOOKUP,
                                     FUSE_SETATTR, FUSE_MKDIR,   FUSE_SYMLINK,  FUSE_CREATE,
                                     FUSE_RENAME,  FUSE_RENAME,  FUSE_LINK,     FUSE_UNLINK,
                                     FUSE_RMDIR,   FUSE_OPEN,    FUSE_READ,     FUSE_WRITE,
                                     FUSE_READDIR, FUSE_RELEASE, FUSE_READLINK, FUSE_GETATTR};
    static char answer[AGENT_MAX_BYTES];
    char request[2 * PATH_MAX] = "";
    size_t node_count = server->tree.shown_count + 1;
    uint32_t code = codes[below(random, sizeof codes / sizeof codes[0])];
    char *next = PUT(request + sizeof(struct agent_time), fuse_in_header, .opcode = code,
                     .nodeid = 1 + below(random, node_count));
    next = add_operation(random, code, 1 + below(random, node_count), next);
    size_t size = (size_t)(next - request) - (below(random, 50) == 0 ? below(random, 9) : 0);
    struct fuse_out_header header = {0};
    size = server_answer(server, request, size, answer);
    memcpy(&header, answer, sizeof header);
    assert_true(size == 0 || header.len == size);
    return header.error == 0;
}

/* Returns whether the writable place has changed. */
static bool run_seed(uint64_t random, bool discards)
{
    make_files();
    uint64_t inside = hash_of("place");
    uint64_t outside = hash_of("out");
    struct server server = {0};
    if (!discards) {
        strings_add(&server.tree.writable_places, text_format("%s/place/in", top));
    }
    server.tree.root = tree_anchor(&server.tree, top);
    server_start(&server, -1);
    static const char *const known[] = {"/place/in", "/place/in/a", "/out", "/out/b"};
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
        tree_show(&server.tree, tree_find(&server.tree, known[i]));
    }
    uint32_t successes = 0;
    for (uint32_t i = 0; i < REQUESTS; i++) {
        successes += send_random_request(&server, &random);
    }
    server_free(&server);
    assert_true(successes > REQUESTS / 10);
    assert_int_equal(hash_of("out"), outside);
    bool has_changed = hash_of("place") != inside;
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(nftw(top, remove_one, OPEN_DIRECTORIES, FTW_PHYS | FTW_DEPTH), 0);
    return has_changed;
}

static void no_request_changes_a_file_outside_the_writable_place(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        assert_true(run_seed(seed, false));
    }
}

static void without_a_writable_place_nothing_changes(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        assert_false(run_seed(seed, true));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_request_changes_a_file_outside_the_writable_place),
        cmocka_unit_test(without_a_writable_place_nothing_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
