// Runs Verilator's model on each vector in turn. A vector is a row of bytes, 8 bits to each.

#include <cstring>

#include "Vgates.h"

double sc_time_stamp() { return 0; }

extern "C" void run(const char *inputs, char *outputs, long vectors, long in_bytes, long out_bytes) {
    static Vgates model;
    for (long vector = 0; vector < vectors; vector++) {
        memcpy(&model.x, inputs + vector * in_bytes, in_bytes);
        model.eval();
        memcpy(outputs + vector * out_bytes, &model.y, out_bytes);
    }
}
