// Verilator's run-time library is compiled with this, so that a failed assertion neither prints nor
// ends the process. simulator.cpp has the functions that take over.
#pragma once

void simulator_print(const char *format, ...);

#define VL_PRINTF simulator_print
#define VL_USER_STOP
