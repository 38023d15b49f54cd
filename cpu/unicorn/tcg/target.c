/* Opens Unicorn as a translator, and passes its calls on to the client. */
#include "cpu/unicorn/tcg/emit.h"

_Static_assert(sizeof(struct tlb_entry) == sizeof(CPUTLBEntry) &&
                   offsetof(struct tlb_entry, write) == offsetof(CPUTLBEntry, addr_write) &&
                   offsetof(struct tlb_entry, addend) == offsetof(CPUTLBEntry, addend) &&
                   TARGET_PAGE_SIZE == PAGE_BYTES,
               "the TLB");
_Static_assert(sizeof(struct target_state) <= sizeof(struct uc_runtime_state) &&
                   sizeof(struct target_tables) <= UC_RUNTIME_TABLE_WORDS * sizeof(uint64_t),
               "the shared state");
_Static_assert(TCG_TARGET_HAS_direct_jump &&TCG_TARGET_REG_BITS == 64, "a supported host");

enum { UNUSED_BUFFER_BYTES = 1 << 20 }; /* the least that Unicorn takes */
enum { MOST_PINS = 16, TLB_MASK = (TLB_SIZE - 1) * sizeof(struct tlb_entry) };

struct unicorn {
    struct emitter emitter; /* first, as its runtime is; only the first CPU's is used */
    struct unicorn *first;
    TCGContext *own_tcg; /* which another CPU's Unicorn has only in order to free it */
    struct target target;
    struct target_client client;
    CPUArchState *env;
    frontend_view view;
    int32_t pins[MOST_PINS];
};

static struct unicorn *unicorn_of(struct target *target)
{
    return (struct unicorn *)((uint8_t *)target - offsetof(struct unicorn, target));
}

/* The client of the CPU whose turn it is. */
static const struct target_client *client_of(const struct uc_runtime *runtime)
{
    return ((const struct emitter *)runtime)->observation.client;
}

static struct emitter *emitter_of(struct target *target)
{
    return &unicorn_of(target)->first->emitter;
}

static struct access access_of(uint64_t address, uint32_t operation, uintptr_t host_pc)
{
    MemOp memop = get_memop(operation);
    return (struct access){
        .address = address,
        .size = memop_size(memop),
        .alignment = 1U << get_alignment_bits(memop),
        .is_user = frontend_is_user(get_mmuidx(operation)),
        .is_big_endian = (memop & MO_BSWAP) == MO_BE,
        .is_implicit = get_mmuidx(operation) >= NB_MMU_MODES,
        .host_pc = host_pc,
    };
}

static uint64_t on_load(struct uc_runtime *runtime, uint64_t address, uint32_t operation,
                        uintptr_t host_pc)
{
    const struct target_client *client = client_of(runtime);
    const struct access access = access_of(address, operation, host_pc);
    return client->load(client->context, &access);
}

static void on_store(struct uc_runtime *runtime, uint64_t address, uint32_t operation,
                     uintptr_t host_pc, uint64_t value)
{
    const struct target_client *client = client_of(runtime);
    const struct access access = access_of(address, operation, host_pc);
    client->store(client->context, &access, value & UINT64_MAX >> (64 - 8 * access.size));
}

static void on_unwind(struct uc_runtime *runtime, uintptr_t host_pc)
{
    const struct target_client *client = client_of(runtime);
    client->unwind(client->context, host_pc);
}

static void use_tlbs(struct target *target, struct tlb_entry *privileged, struct tlb_entry *user)
{
    CPUTLBDescFast *tlbs = env_tlb(unicorn_of(target)->env)->f;
    for (uint32_t i = 0; i < NB_MMU_MODES; i++) {
        tlbs[i].mask = TLB_MASK;
        tlbs[i].table = (CPUTLBEntry *)(frontend_is_user(i) ? user : privileged);
    }
}

static void take_turn(struct target *target)
{
    struct observation *observation = &emitter_of(target)->observation;
    observation->client = &unicorn_of(target)->client;
    observation->tcg->uc = target->uc;
    observation->tcg->cpu = target->uc->cpu;
}

static void close_target(struct target *target)
{
    struct unicorn *self = unicorn_of(target);
    if (self->env != NULL) {
        take_turn(&self->first->target);
        target->uc->tcg_ctx = self->own_tcg;
        use_tlbs(target, NULL, NULL); /* or Unicorn would free them */
    }
    if (target->uc != NULL) {
        uc_close(target->uc);
    }
    free(self);
}

static void set_up_runtime(struct unicorn *self)
{
    static const int32_t numbers[] = {FRONTEND_PINS};
    struct uc_runtime *runtime = &self->emitter.runtime;
    *runtime = (struct uc_runtime){
        .load = on_load,
        .store = on_store,
        .unwind = on_unwind,
        .tuned = !PMUSIM_PORTABLE,
        .pins = self->pins,
        .pin_count = ARRAY_SIZE(numbers),
        .tlb_mask = TLB_MASK,
    };
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
        self->pins[i] = (int32_t)FRONTEND_PIN(numbers[i]);
    }
    emit_open(&self->emitter);
}

/* Unicorn starts up at the first call that needs its CPU. Without a list of exits, it would take
 * address 0 for the end of the run. */
static bool start_unicorn(struct unicorn *self, int32_t model)
{
    if (uc_open(FRONTEND_ARCH, FRONTEND_MODE, &self->target.uc) != UC_ERR_OK) {
        return false;
    }
    uc_engine *uc = self->target.uc;
    uc->runtime = &self->first->emitter.runtime;
    uc->cpu_model = model;
    uc->tcg_buffer_size = self == self->first ? BUFFER_BYTES : UNUSED_BUFFER_BYTES;
    uc->use_exits = true;
    uc->nested_level = 1;
    return uc_context_size(uc) != 0 && uc->init_done;
}

static void open_buffer(struct unicorn *self)
{
    TCGContext *tcg = self->own_tcg;
    tcg->cpu = self->target.uc->cpu;
    self->emitter.observation = (struct observation){tcg, &self->client, NULL};
    self->emitter.buffer.tcg = tcg;
    self->emitter.buffer.start =
        (uint8_t *)tcg->code_gen_ptr + -(uintptr_t)tcg->code_gen_ptr % PAGE_BYTES;
    buffer_empty(&self->emitter.buffer);
}

static struct target *open_target(int32_t model, const struct target_client *client,
                                  struct target *first)
{
    struct unicorn *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    self->client = *client;
    self->first = first != NULL ? unicorn_of(first) : self;
    set_up_runtime(self);
    if (!start_unicorn(self, model)) {
        close_target(&self->target);
        return NULL;
    }
    uc_engine *uc = self->target.uc;
    self->own_tcg = uc->tcg_ctx;
    uc->tcg_ctx = self->first->own_tcg;
    self->env = uc->cpu->env_ptr;
    self->view = frontend_open(self->env);
    if (first == NULL) {
        open_buffer(self);
    }
    self->target = (struct target){
        .ops = &PER_TARGET(target),
        .uc = uc,
        .registers = self->env,
        .registers_size = (size_t)uc->cpu_context_size,
        .view = &self->view,
        .state = (struct target_state *)&env_neg(self->env)->runtime,
        .tables = (struct target_tables *)env_neg(self->env)->runtime_tables,
        .unwinding = &uc->jmp_bufs[0],
        .enter = uc->tcg_ctx->code_gen_prologue,
    };
    return &self->target;
}

static void begin(struct target *target)
{
    CPUState *cpu = target->uc->cpu;
    cpu->cc->cpu_exec_enter(cpu);
}

static void end(struct target *target)
{
    frontend_end(target->registers);
}

static void read_key(struct target *target, struct block_key *key)
{
    target_ulong pc = 0;
    target_ulong segment = 0;
    frontend_read_state(target->registers, &pc, &segment, &key->flags);
    key->pc = pc;
    key->segment = segment;
    key->is_user = frontend_is_user(frontend_fetch_index(target->registers));
}

static void link_to(const struct link *link, const void *code)
{
    tb_target_set_jmp_target((uintptr_t)link->jump, (uintptr_t)link->jump, (uintptr_t)code);
}

static uint32_t translate(struct target *target, struct block *block, const uint8_t *bytes,
                          bool is_far)
{
    uint32_t count = emit_block(emitter_of(target), block, bytes, is_far);
    for (size_t i = 0; i < 2; i++) {
        if (block->links[i].jump != NULL) {
            link_to(&block->links[i], block->links[i].stub);
        }
    }
    return count;
}

static bool has_room(struct target *target)
{
    return buffer_has_room(&emitter_of(target)->buffer);
}

static void forget_code(struct target *target)
{
    buffer_empty(&emitter_of(target)->buffer);
}

static void clear_jump_slot(struct target *target, const void **slot)
{
    *slot = target->uc->tcg_ctx->code_gen_epilogue;
}

static void read_register(struct target *target, int32_t number, void *value)
{
    uc_reg_read(target->uc, number, value);
}

static void write_register(struct target *target, int32_t number, const void *value)
{
    uc_reg_write(target->uc, number, value);
}

static void set_pc(struct target *target, uint64_t pc)
{
    frontend_set_pc(target->registers, pc);
}

static void restore(struct target *target, const struct block *block,
                    const struct instruction *instruction)
{
    frontend_set_pc(target->registers, block_pc_of(block, instruction));
    frontend_restore(target->registers, instruction->lazy_state);
}

static struct target_exception take_exception(struct target *target)
{
    return (struct target_exception){(uint32_t)target->uc->cpu->exception_index,
                                     frontend_take_error_code(target->registers)};
}

const struct target_ops PER_TARGET(target) = {
    .open = open_target,
    .close = close_target,
    .take_turn = take_turn,
    .begin = begin,
    .end = end,
    .read_key = read_key,
    .use_tlbs = use_tlbs,
    .translate = translate,
    .has_room = has_room,
    .forget_code = forget_code,
    .link = link_to,
    .clear_jump_slot = clear_jump_slot,
    .read_register = read_register,
    .write_register = write_register,
    .set_pc = set_pc,
    .restore = restore,
    .take_exception = take_exception,
};
