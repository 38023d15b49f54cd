add_library(pmusim_loader STATIC
    elf.c file.c identify.c image.c multiboot.c multiboot_header.c sizes.c symbols.c)
target_link_libraries(pmusim_loader PUBLIC pmusim_common PRIVATE PkgConfig::Elf)
