/* Numbers for people to read. */
#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include <stdint.h>

/* Text by value, so that it can be an argument of the call that prints it. */
struct grouped_number {
    char text[sizeof "18,446,744,073,709,551,615"];
};

/* "2,000,417", in any locale. */
struct grouped_number grouped(uint64_t number);

#endif
