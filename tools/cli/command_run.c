/* pmusim run */
#include "tools/cli/commands.h"
#include "tools/run/guest_run.h"
#include "tools/trace/trace.h"

static bool create_machine(struct guest_source *source, const struct pmusim_options *options,
                           struct pmusim_error *error)
{
    if (is_trace_file(options->guest)) {
        return pmusim_fail(error, "%s: is a trace; use 'pmusim replay'", options->guest);
    }
    source->machine = pmusim_create(options, error);
    return source->machine != NULL;
}

static void destroy_machine(struct guest_source *source)
{
    pmusim_destroy(source->machine);
}

static int run_main(int argc, char **argv)
{
    struct run_options options = run_options_default();
    int status = 0;
    if (command_parse(&run_command, argc, argv, &options, &status)) {
        status = run_guest(
            &options, &(struct guest_source){.create = create_machine, .destroy = destroy_machine});
    }
    run_options_free(&options);
    return status;
}

const struct command run_command = {
    .name = "run",
    .synopsis = "[OPTIONS] GUEST",
    .summary = "Run an ELF, Multiboot or bzImage guest",
    .details = "The guest's console is stdin and stdout; pmusim's own words go to stderr.\n"
               "\n"
               "The exit status is the guest's own, or:\n"
               "  123  a check failed\n"
               "  124  a limit was reached\n"
               "  125  bad usage, or a file that cannot be read or written\n"
               "  126  the guest crashed or can never wake\n"
               "  130  Ctrl-C, after which the stats are still written\n",
    .options = {machine_option_table, skid_option_table, guest_option_table, execution_option_table,
                observer_option_table},
    .required_operand = "guest",
    .take_operand = run_options_take_guest,
    .main = run_main,
};
