/* Stands for EGL. */
static volatile int n_frames;

void eglSwapBuffers(void);

void eglSwapBuffers(void) {
  n_frames++;
}
