// On Windows this comes before each C test. The frozen harness gives aligned blocks to `free`,
// which cannot take them there, so the tests' whole heap is the aligned one.
#include <malloc.h>
#include <stdlib.h>

#define malloc(size) _aligned_malloc(size, 16)
#define calloc(count, size) _aligned_recalloc(NULL, count, size, 16)
#define realloc(block, size) _aligned_realloc(block, size, 16)
#define free _aligned_free
#define posix_memalign(block, alignment, size) ((*(block) = _aligned_malloc(size, alignment)) == NULL)
