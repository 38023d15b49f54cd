#include "tools/linux/randomness.h"

#include "common/map.h"
#include "tools/support/text.h"

#include <stdlib.h>

#define CIPHER "chacha_block_generic"

/* ChaCha's state. A request begins with a block whose counter is 0. */
enum { KEY_OFFSET = 16, KEY_WORDS = 8, COUNTER_OFFSET = 48 };

struct thread {
    uint32_t request_count;
    bool is_asking; /* from a request until the thread's next trap from user mode */
};

struct new_key {
    uint64_t address;
    uint32_t words[KEY_WORDS];
};

struct randomness {
    struct pmusim *machine;
    struct pmusim *twin; /* or NULL */
    struct tasks *tasks;
    struct map threads; /* by task */
    uint32_t asking_count;
    struct map keys; /* by the step at which each was set */
    bool keeps_keys;
};

static const struct linux_task *running(const struct randomness *self)
{
    return tasks_running(self->tasks, pmusim_current_origin(self->machine).cpu);
}

static void on_request(void *context)
{
    struct randomness *self = context;
    void **place = must(map_place(&self->threads, (uintptr_t)running(self), 0));
    struct thread *thread = *place = *place != NULL ? *place : must(calloc(1, sizeof *thread));
    self->asking_count += !thread->is_asking;
    *thread = (struct thread){thread->request_count + 1, true};
}

static void on_execute(void *randomness, struct linux_task *task)
{
    (void)task;
    on_request(randomness);
}

static void on_trap(void *context, const struct pmusim_trap *trap)
{
    struct randomness *self = context;
    struct thread *thread = self->asking_count != 0 && trap->level == PMUSIM_USER
                                ? map_get(&self->threads, (uintptr_t)running(self), 0)
                                : NULL;
    if (thread != NULL) {
        self->asking_count -= thread->is_asking;
        thread->is_asking = false;
    }
}

static void set_key(struct pmusim *machine, const struct new_key *key)
{
    pmusim_write_virtual(machine, key->address, key->words, sizeof key->words);
}

static void on_block(void *context)
{
    struct randomness *self = context;
    const struct thread *thread = map_get(&self->threads, (uintptr_t)running(self), 0);
    uint64_t state = tasks_argument(self->tasks, 0);
    uint32_t counter = 0;
    if (thread == NULL || !thread->is_asking ||
        !pmusim_read_virtual(self->machine, state + COUNTER_OFFSET, &counter, sizeof counter) ||
        counter != 0) {
        return;
    }
    const struct new_key key = {state + KEY_OFFSET, {running(self)->tid, thread->request_count}};
    set_key(self->machine, &key);
    if (self->keeps_keys) {
        struct new_key *kept = must(malloc(sizeof key));
        *kept = key;
        *(void **)must(map_place(&self->keys, pmusim_steps(self->machine), 0)) = kept;
    }
}

struct randomness *randomness_attach(struct pmusim *machine, struct tasks *tasks)
{
    struct randomness *self = must(calloc(1, sizeof *self));
    *self = (struct randomness){.machine = machine, .tasks = tasks};
    tasks_hook(tasks, "get_random_bytes_user", on_request, self);
    tasks_hook(tasks, CIPHER, on_block, self);
    tasks_listen(tasks, &(struct task_listener){.context = self, .executed = on_execute});
    pmusim_observe(machine, &(struct pmusim_observer){.context = self, .trap = on_trap},
                   &(struct pmusim_error){0});
    return self;
}

void randomness_expect_twin(struct randomness *randomness)
{
    randomness->keeps_keys = true;
}

static void on_twins_block(void *context)
{
    const struct randomness *self = context;
    const struct new_key *key = map_get(&self->keys, pmusim_steps(self->twin), 0);
    if (key != NULL) {
        set_key(self->twin, key);
    }
}

void randomness_repeat_in(struct randomness *randomness, struct pmusim *twin)
{
    randomness->twin = twin;
    pmusim_hook(twin, pmusim_code_address(twin, tasks_function(randomness->tasks, CIPHER)),
                on_twins_block, randomness, &(struct pmusim_error){0});
}

void randomness_destroy(struct randomness *randomness)
{
    if (randomness != NULL) {
        map_free_with_values(&randomness->threads);
        map_free_with_values(&randomness->keys);
        free(randomness);
    }
}
