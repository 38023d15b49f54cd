# Read after GCC's own gcc/Makefile. Nearly every file of the compiler begins with the same three
# headers, and parsing them is 40% of its build. The host's compiler takes config.h.gch in place of
# config.h wherever that changes nothing.

STANDARD_HEADERS = ALGORITHM ARRAY FUNCTIONAL MALLOC_H MAP MEMORY SET STRING VECTOR

config.h.gch: $(generated_files)
	printf '#define INCLUDE_%s\n' $(STANDARD_HEADERS) >first-headers.h
	printf '#include "%s"\n' config.h system.h coretypes.h >>first-headers.h
	$(COMPILER) $(ALL_COMPILERFLAGS) $(ALL_CPPFLAGS) -x c++-header first-headers.h -o $@
