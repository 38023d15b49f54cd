/* The packets of GDB's remote protocol, on a socket. */
#ifndef TOOLS_GDB_CONNECTION_H
#define TOOLS_GDB_CONNECTION_H

#include "pmusim/error.h"

#include <stddef.h>
#include <stdint.h>

enum { PACKET_BYTES = 0x4000 };

struct connection {
    int descriptor;
    bool (*wait)(int descriptor); /* until it can be read; false ends the session */
    bool skips_acknowledgements;
    size_t next, size;
    uint8_t buffer[4096];
};

/* Listens on the loopback interface. A port of 0 is changed to a free one. Returns -1 on error. */
int connection_listen(uint16_t *port, struct pmusim_error *error);
int connection_accept(int listener);

/* Gives the next packet that arrives whole, as a string. False once the other side has gone. */
bool connection_receive(struct connection *connection, char packet[PACKET_BYTES + 1]);

/* `packet` needs no escapes. */
void connection_send(const struct connection *connection, const char *packet);

/* Without waiting: whether GDB has sent Ctrl-C, or has gone. */
bool connection_is_interrupted(struct connection *connection);

/* Two digits to a byte. The first ends the text. The second fails unless it has that many. */
void hex_encode(char *text, const void *bytes, size_t size);
bool hex_decode(void *bytes, const char *text, size_t size);

#endif
