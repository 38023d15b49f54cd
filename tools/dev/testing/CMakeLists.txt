if(BUILD_TESTING)
    pmusim_guest_per_entry(small ARCH x86 SOURCE guests.S)
endif()
