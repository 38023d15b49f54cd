#include "cpu/core/architecture.h"

#include "cpu/isa/avr32/avr32.h"

const struct architecture avr32_architecture = {
    .create_core = avr32_create,
    .register_name = "system register",
};
