/* A timer receives a packet each millisecond. A high tasklet checks it, a tasklet routes it, a task
 * in user mode encrypts every fourth, and a work item ages the routes. */
#include "profilers/avm/traffic.h"

#include "kernel/kernel.h"
#include "runtime/random.h"

enum { PACKET_WORDS = 375, ROUTES = 1024, PACKETS_PER_TUNNELLED = 4, PACKETS_PER_AGEING = 8 };
enum { TAG_RECEIVED = 1, TAG_ROUTED, CIPHER_ROUNDS = 120 };

static uint32_t packet[PACKET_WORDS];
static uint32_t packet_count;
static uint32_t random_state = 1;
static volatile uint32_t checksum;
static volatile uint32_t tunnelled_words;

static struct spinlock routes_lock;
static uint32_t route_uses[ROUTES];

static struct task tunnel_task;

static void age_routes(struct deferred *work)
{
    (void)work;
    spin_lock(&routes_lock);
    for (uint32_t i = 0; i < ROUTES; i++) {
        route_uses[i] /= 2;
    }
    spin_unlock(&routes_lock);
}

__attribute__((noinline)) static uint32_t encrypt_word(uint32_t word)
{
    word |= 1;
    for (uint32_t round = 0; round < CIPHER_ROUNDS; round++) {
        random_next(&word);
    }
    return word;
}

static uintptr_t encrypt_packet(uintptr_t count)
{
    uint32_t digest = 0;
    for (uint32_t i = 0; i < count; i++) {
        digest ^= encrypt_word(packet[i]);
    }
    system_call(count);
    return digest;
}

static uintptr_t send_tunnelled(uintptr_t count)
{
    tunnelled_words += count;
    return 0;
}

static void tunnel_main(void)
{
    while (current_task != NULL) {
        task_wait();
        trace(TRACE_USER_TRIGGER_END, tunnel_main, 0);
        run_in_user_mode(encrypt_packet, PACKET_WORDS);
    }
}

__attribute__((noinline)) static void look_up_routes(void)
{
    trace(TRACE_FUNCTION_BEGIN, look_up_routes, 0);
    spin_lock(&routes_lock);
    for (uint32_t i = 0; i < PACKET_WORDS; i++) {
        route_uses[packet[i] % ROUTES]++;
    }
    spin_unlock(&routes_lock);
    trace(TRACE_FUNCTION_END, look_up_routes, 0);
}

static void route_packet(struct deferred *tasklet)
{
    (void)tasklet;
    static struct deferred ageing = {.function = age_routes};
    look_up_routes();
    trace_with(TRACE_PACKET, route_packet, 0, ((uint32_t[]){(uintptr_t)packet, TAG_ROUTED}));
    if (packet_count % PACKETS_PER_TUNNELLED == 0) {
        trace(TRACE_USER_TRIGGER_BEGIN, tunnel_main, 0);
        task_wake(&tunnel_task);
    }
    if (packet_count % PACKETS_PER_AGEING == 0) {
        defer_to_work(&ageing);
    }
}

static void check_packet(struct deferred *tasklet)
{
    (void)tasklet;
    static struct deferred routing = {.function = route_packet};
    for (uint32_t i = 0; i < PACKET_WORDS; i++) {
        checksum += packet[i];
    }
    defer_to_tasklet(&routing);
}

static void receive_packet(struct deferred *timer)
{
    static struct deferred checking = {.function = check_packet};
    for (uint32_t i = 0; i < PACKET_WORDS; i++) {
        packet[i] = random_next(&random_state);
    }
    packet_count++;
    trace_with(TRACE_PACKET, receive_packet, 0, ((uint32_t[]){(uintptr_t)packet, TAG_RECEIVED}));
    defer_to_high_tasklet(&checking);
    defer_to_timer(timer, 1);
}

void traffic_start(void)
{
    static struct deferred receiving = {.function = receive_packet};
    kernel_system_call = send_tunnelled;
    task_start(&tunnel_task, "tunnel", tunnel_main);
    defer_to_timer(&receiving, 1);
}

void filter_voice(void)
{
    for (volatile uint32_t level = 0;;) {
        level = level * 31 / 32 + 100;
    }
}
