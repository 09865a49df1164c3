// Streams (bits, words) arrays through the straight-line code in gates.h, 256 vectors at a time.
// Rows are copied in runs of several tiles, as nandnet does: one tile a row would be slower.

#include <string.h>

typedef unsigned long tile __attribute__((vector_size(32)));

#include "gates.h"

enum { FITTING = (1 << 18) / sizeof(tile) / (INPUTS + OUTPUTS) };
enum { BLOCK = FITTING < 8 ? 8 : FITTING > 64 ? 64 : FITTING };

static tile x[BLOCK][INPUTS | 1], y[BLOCK][OUTPUTS | 1];

void run(const char *inputs, char *outputs, long vectors) {
    long tiles = vectors / 256;
    for (long first = 0; first < tiles; first += BLOCK) {
        long count = tiles - first < BLOCK ? tiles - first : BLOCK;
        for (long row = 0; row < INPUTS; row++)
            for (long k = 0; k < count; k++)
                memcpy(&x[k][row], inputs + (row * tiles + first + k) * sizeof(tile), sizeof(tile));
        for (long k = 0; k < count; k++)
            gates(x[k], y[k]);
        for (long row = 0; row < OUTPUTS; row++)
            for (long k = 0; k < count; k++)
                memcpy(outputs + (row * tiles + first + k) * sizeof(tile), &y[k][row], sizeof(tile));
    }
}
