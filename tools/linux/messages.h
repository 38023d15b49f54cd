/* The host's end of the agent's messages. A guest may send anything. */
#ifndef TOOLS_LINUX_MESSAGES_H
#define TOOLS_LINUX_MESSAGES_H

#include "guest-tests/agent/protocol.h"
#include "pmusim/observer.h"

#include <string.h>

struct request {
    uint32_t kind;
    uint32_t number;
    const char *bytes;
    size_t size;
};

static inline struct request request_of(const struct pmusim_exchange *exchange)
{
    struct agent_message header = {AGENT_NOTHING, 0};
    size_t header_size = exchange->request_size >= sizeof header ? sizeof header : 0;
    memcpy(&header, exchange->request, header_size);
    return (struct request){header.kind, header.number,
                            (const char *)exchange->request + header_size,
                            exchange->request_size - header_size};
}

/* Takes the next text off a request. It is empty if there is none. */
static inline const char *request_take_text(struct request *request)
{
    const char *text = request->bytes;
    size_t size = strnlen(text, request->size) + 1;
    if (size > request->size) {
        return "";
    }
    request->bytes += size;
    request->size -= size;
    return text;
}

static inline uint8_t *answer_bytes(const struct pmusim_exchange *exchange)
{
    return exchange->answer + sizeof(struct agent_message);
}

/* `size` counts what has been put at answer_bytes. */
static inline void answer_with(struct pmusim_exchange *exchange, enum agent_kind kind,
                               uint32_t number, size_t size)
{
    const struct agent_message header = {kind, number};
    memcpy(exchange->answer, &header, sizeof header);
    exchange->answer_size = sizeof header + size;
}

/* Puts an AGENT_FAILED into words, with any advice. Free the text. */
char *describe_failure(struct request request);

#endif
