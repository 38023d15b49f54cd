# The agent, alone in an initrd whose bytes depend on nothing else.
pmusim_guest(agent ARCH x86_64 BARE SOURCES entry.S command.c files.c link.c main.c
             LIBRARIES runtime LINKER_SCRIPT agent.ld LINK_OPTIONS --strip-all)

find_program(PMUSIM_CPIO cpio REQUIRED)
add_custom_command(OUTPUT agent.cpio
                   COMMAND install -m 755 x86_64/agent.elf init
                   COMMAND touch --date=@0 init
                   COMMAND echo init | ${PMUSIM_CPIO} --create --format=newc --owner=0:0 --reproducible --quiet > agent.cpio
                   DEPENDS guest_x86_64_agent ${CMAKE_CURRENT_BINARY_DIR}/x86_64/agent.elf
                   COMMENT "Packing the agent's initrd")
add_custom_target(agent_initrd DEPENDS agent.cpio)
