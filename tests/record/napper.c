/* Naps in the function that NAP names, and in one that lies in an executable segment of its own. It then says
 * so, and goes on until its standard input closes. */
#include <fcntl.h>
#include <unistd.h>

__attribute__((noinline)) static void NAP(void) {
  usleep(2000);
}

__attribute__((noinline, section("far_text"))) static void far_nap(void) {
  usleep(2000);
}

static void take_naps(void) {
  NAP();
  far_nap();
}

int main(void) {
  char byte;

  take_naps();
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  if (write(STDOUT_FILENO, "napping\n", 8) < 0)
    return 1;
  while (read(STDIN_FILENO, &byte, 1) != 0)
    take_naps();
  return 0;
}
