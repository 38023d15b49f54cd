#include "tools/gdb/connection.h"

#include <ctype.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CONTROL_C = 3 };

int connection_listen(uint16_t *port, struct pmusim_error *error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        pmusim_fail(error, "--gdb: cannot listen on port %u: %s; 0 picks a free one", *port,
                    strerror(errno));
        close(listener);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

int connection_accept(int listener)
{
    int descriptor = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return descriptor;
}

/* Returns false at the end of the stream. Having nothing yet is no end. */
static bool fill(struct connection *connection)
{
    ssize_t count =
        recv(connection->descriptor, connection->buffer, sizeof connection->buffer, MSG_DONTWAIT);
    connection->next = 0;
    connection->size = count > 0 ? (size_t)count : 0;
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

static int32_t next_byte(struct connection *connection)
{
    while (connection->next == connection->size) {
        if (!connection->wait(connection->descriptor) || !fill(connection)) {
            return EOF;
        }
    }
    return connection->buffer[connection->next++];
}

static void send_all(const struct connection *connection, const char *bytes, size_t size)
{
    while (size != 0) {
        ssize_t count = send(connection->descriptor, bytes, size, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return; /* the next read tells of it */
        }
        bytes += count > 0 ? count : 0;
        size -= count > 0 ? (size_t)count : 0;
    }
}

bool connection_receive(struct connection *connection, char packet[PACKET_BYTES + 1])
{
    size_t length = SIZE_MAX; /* while outside a packet */
    uint8_t sum = 0;
    for (int32_t byte = next_byte(connection); byte != EOF; byte = next_byte(connection)) {
        if (byte == '$') {
            length = sum = 0;
        } else if (length != SIZE_MAX && byte != '#') {
            packet[length < PACKET_BYTES ? length : PACKET_BYTES] = (char)byte;
            length++;
            sum = (uint8_t)(sum + byte);
        } else if (length != SIZE_MAX) {
            char digits[3] = {(char)next_byte(connection)};
            digits[1] = (char)next_byte(connection);
            uint8_t claimed = 0;
            bool is_whole =
                length <= PACKET_BYTES && hex_decode(&claimed, digits, 1) && claimed == sum;
            send_all(connection, is_whole ? "+" : "-", !connection->skips_acknowledgements);
            if (is_whole) {
                packet[length] = '\0';
                return true;
            }
            length = SIZE_MAX;
        }
    }
    return false;
}

void connection_send(const struct connection *connection, const char *packet)
{
    char frame[PACKET_BYTES + sizeof "$#00"];
    uint8_t sum = 0;
    for (const char *next = packet; *next != '\0'; next++) {
        sum = (uint8_t)(sum + *next);
    }
    snprintf(frame, sizeof frame, "$%s#%02x", packet, sum);
    send_all(connection, frame, strlen(frame));
}

bool connection_is_interrupted(struct connection *connection)
{
    for (;;) {
        if (connection->next == connection->size && !fill(connection)) {
            return true;
        }
        if (connection->next == connection->size || connection->buffer[connection->next] == '$') {
            return false;
        }
        if (connection->buffer[connection->next++] == CONTROL_C) {
            return true;
        }
    }
}

void hex_encode(char *text, const void *bytes, size_t size)
{
    *text = '\0';
    for (size_t i = 0; i < size; i++) {
        sprintf(text + 2 * i, "%02x", ((const uint8_t *)bytes)[i]);
    }
}

bool hex_decode(void *bytes, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++, text += 2) {
        if (!isxdigit((uint8_t)text[0]) || !isxdigit((uint8_t)text[1])) {
            return false;
        }
        ((uint8_t *)bytes)[i] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return true;
}
