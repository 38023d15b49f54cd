/* A router's day, which passes every trace point of the kernel. */
#ifndef PROFILERS_AVM_TRAFFIC_H
#define PROFILERS_AVM_TRAFFIC_H

void traffic_start(void);

/* Firmware for a hardware thread of its own. It does not return. */
void filter_voice(void);

#endif
