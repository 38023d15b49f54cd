/* Uses the installed library from C++: a chip by itself, and a whole machine. */
#include <pmusim/chip.h>
#include <pmusim/pmusim.h>

#include <iostream>
#include <memory>

/* A P6 that is set to interrupt after 1000 instructions has then asked for one interrupt. */
static bool print_requests_of_a_chip(pmusim_error *error)
{
    enum { PERFCTR0 = 0xc1, PERFEVTSEL0 = 0x186 };
    enum { INST_RETIRED = 0xc0, USR = 1 << 16, INT = 1 << 20, EN = 1 << 22 };
    const std::unique_ptr<pmusim_chip, decltype(&pmusim_chip_destroy)> chip(
        pmusim_chip_create("p6", pmusim_log{}, error), pmusim_chip_destroy);
    if (!chip) {
        return false;
    }
    pmusim_chip_write(chip.get(), PERFCTR0, -UINT64_C(1000));
    pmusim_chip_write(chip.get(), PERFEVTSEL0, INST_RETIRED | USR | INT | EN);
    pmusim_chip_count(chip.get(), PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS), PMUSIM_USER, 1000);
    std::cout << "requests " << pmusim_chip_requests(chip.get()) << '\n';
    return true;
}

static bool print_start_of_a_run(const char *guest, pmusim_error *error)
{
    pmusim_options options{};
    options.guest = guest;
    const std::unique_ptr<pmusim, decltype(&pmusim_destroy)> machine(pmusim_create(&options, error),
                                                                     pmusim_destroy);
    uint64_t observed = 0;
    pmusim_observer observer{};
    observer.context = &observed;
    observer.instruction = [](void *context, const pmusim_instruction *) {
        ++*static_cast<uint64_t *>(context);
    };
    if (!machine || !pmusim_observe(machine.get(), &observer, error)) {
        return false;
    }
    pmusim_run(machine.get(), 20);
    struct pmusim_stats stats = {};
    pmusim_stats(machine.get(), &stats);
    std::cout << "observed " << observed << "\ncounted "
              << pmusim_total(&stats.totals, PMUSIM_EVENT_BIT(PMUSIM_INSTRUCTIONS),
                              PMUSIM_ALL_LEVELS)
              << '\n';
    return true;
}

int main(int argc, char **argv)
{
    pmusim_error error = {"usage: cplusplus GUEST"};
    if (argc != 2 || !print_requests_of_a_chip(&error) || !print_start_of_a_run(argv[1], &error)) {
        std::cerr << error.message << '\n';
        return 1;
    }
    return 0;
}
