/* A library with a known call chain: scene_play → draw_level → draw_sprite, which is inlined → the visitor.
 */
#include <alloca.h>

typedef void (*Visitor)(void *return_address, void *data);

void scene_play(Visitor visit, void *data, int room);

#ifdef REBUILT
void scene_pad(void);

/* Moves the end of the code by some pages. */
void scene_pad(void) {
  __asm__(".fill 70000, 1, 0");
}
#endif

static __attribute__((noinline)) void report(Visitor visit, void *data) {
  visit(__builtin_return_address(0), data);
}

static inline __attribute__((always_inline)) void draw_sprite(Visitor visit, void *data) {
  report(visit, data); /* line 23 */
}

static __attribute__((noinline)) void draw_level(Visitor visit, void *data) {
  draw_sprite(visit, data); /* line 27 */
}

/* With alloca, its frame is found through a register that the functions inside it have saved. */
void scene_play(Visitor visit, void *data, int room) {
  char *scratch = alloca(room);

  __asm__ volatile("" : : "r"(scratch) : "memory");
  draw_level(visit, data);
}
