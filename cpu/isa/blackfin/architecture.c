#include "cpu/core/architecture.h"

#include "cpu/isa/blackfin/blackfin.h"

const struct architecture blackfin_architecture = {
    .create_core = blackfin_create,
    .register_name = "MMR",
};
