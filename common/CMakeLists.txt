add_library(pmusim_common STATIC error.c events.c number.c)
