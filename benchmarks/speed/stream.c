// Two ways to stream vectors through the straight-line code in gates.h, in tiles of 256.

#include <string.h>

typedef unsigned long tile __attribute__((vector_size(32)));

#include "gates.h"

// The layout that suits C: a tile's bits are side by side, so nothing is copied.
void run_tiles(const tile *inputs, tile *outputs, long vectors) {
    for (long k = 0; k < vectors / 256; k++)
        gates(inputs + k * INPUTS, outputs + k * OUTPUTS);
}

enum { FITTING = (1 << 18) / sizeof(tile) / (INPUTS + OUTPUTS) };
enum { BLOCK = FITTING < 8 ? 8 : FITTING > 64 ? 64 : FITTING };

static tile x[BLOCK][INPUTS | 1], y[BLOCK][OUTPUTS | 1];

// nandnet's layout, with a row for each bit. Rows are copied in runs of several tiles, since one
// tile a row would be slower.
void run_rows(const char *inputs, char *outputs, long vectors) {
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
