add_library(pmusim_common STATIC directories.c error.c events.c number.c)
