#pragma once

// The compute capability that a text of PTX was written for: 75 for `.target sm_75`. It is 0 if the
// text does not say. The text ends in a NUL.
unsigned ptx_target(const char *text);
