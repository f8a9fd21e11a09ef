/* Stands for EGL. */
#include <string.h>

static volatile int n_frames;

void eglSwapBuffers(void);
void *eglGetProcAddress(const char *name);

void eglSwapBuffers(void) {
  n_frames++;
}

static void swap_with_damage(void) {
  n_frames += 2;
}

void *eglGetProcAddress(const char *name) {
  return strcmp(name, "eglSwapBuffersWithDamageKHR") == 0 ? (void *)swap_with_damage : NULL;
}
