#include "tools/dev/random/x86/internal.h"

void x86_emit_bytes(struct generator *generator, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        emit(generator, 1, bytes[i]);
    }
}

void x86_emit_opcode(struct generator *generator, uint32_t opcode)
{
    for (uint32_t shift = 24; shift != 0; shift -= 8) {
        if (opcode >> shift != 0) {
            emit(generator, 1, opcode >> shift);
        }
    }
    emit(generator, 1, opcode);
}

void x86_emit_wide(struct generator *generator)
{
    if (x86_is_long(generator)) {
        emit(generator, 1, 0x48);
    }
}

void x86_emit_on_register(struct generator *generator, uint32_t opcode, uint32_t reg, uint32_t rm)
{
    x86_emit_opcode(generator, opcode);
    emit(generator, 1, 0xc0 | reg << 3 | rm);
}

void x86_emit_on_address(struct generator *generator, uint32_t opcode, uint32_t reg,
                         uint32_t address)
{
    if (x86_is_long(generator) && address > INT32_MAX) {
        emit(generator, 1, 0x67); /* or the address would be sign-extended */
    }
    x86_emit_opcode(generator, opcode);
    BYTES(generator, (uint8_t)(reg << 3 | ESP), 0x25);
    x86_guest(generator)->operand_address = generator->here;
    emit(generator, 4, address);
}

void x86_emit_on_offset(struct generator *generator, uint32_t opcode, uint32_t reg, uint32_t base,
                        int32_t offset)
{
    bool is_short = offset >= INT8_MIN && offset <= INT8_MAX;
    x86_emit_opcode(generator, opcode);
    emit(generator, 1, (is_short ? 0x40 : 0x80) | reg << 3 | base);
    if (base == ESP) {
        emit(generator, 1, 0x24);
    }
    emit(generator, is_short ? 1 : 4, (uint32_t)offset);
}

void x86_emit_set(struct generator *generator, uint32_t reg, uint32_t value)
{
    emit(generator, 1, 0xb8 + reg);
    emit(generator, 4, value);
}

void x86_emit_store(struct generator *generator, uint32_t address, uint32_t value)
{
    x86_emit_on_address(generator, 0xc7, 0, address);
    emit(generator, 4, value);
}

void x86_emit_push(struct generator *generator, uint32_t value)
{
    emit(generator, 1, 0x68);
    emit(generator, 4, value);
}

void x86_emit_drop(struct generator *generator, uint32_t slots)
{
    x86_emit_on_offset(generator, 0x8d, ESP, ESP, (int32_t)(slots * x86_guest(generator)->word));
}

void x86_emit_branch(struct generator *generator, uint32_t opcode, uint32_t target)
{
    x86_emit_opcode(generator, opcode);
    emit(generator, 4, target - (generator->here + 4));
}

uint32_t x86_emit_branch_forward(struct generator *generator, uint32_t opcode)
{
    x86_emit_branch(generator, opcode, generator->here);
    return generator->here;
}

void x86_aim(struct generator *generator, uint32_t mark)
{
    put(generator, mark - 4, 4, generator->here - mark);
}

uint32_t x86_free_register(struct generator *generator)
{
    static const uint8_t registers[] = {EAX, ECX, EDX, EBX, ESI, EDI};
    return RANDOM_ELEMENT(generator, registers);
}
