/* A program without markers whose functions are left in every way that C has. Its argument names what it
 * does. */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <stallscope-markers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WHOLE __attribute__((noinline, used))

/* A USDT probe, as <sys/sdt.h> declares one. */
#define FIRE(name) \
  __asm__ volatile("990: nop\n" \
                   ".pushsection .note.stapsdt, \"\", \"note\"\n" \
                   ".balign 4\n" \
                   ".4byte 8, 992f - 991f, 3\n" \
                   ".asciz \"stapsdt\"\n" \
                   "991: .8byte 990b, 0, job_semaphore\n" \
                   ".asciz \"subject\", \"" name "\", \"\"\n" \
                   "992: .balign 4\n" \
                   ".popsection")

__attribute__((section(".probes"), used)) volatile unsigned short job_semaphore;

static jmp_buf way_out;
static volatile int counter;

int count_down(int from);
int hand_over(unsigned microseconds);

#ifdef __aarch64__

/* As below, but its exit is one that the kernel cannot probe. */
__asm__(".text\n"
        ".type tangled, @function\n"
        "tangled: .inst 0xd65f0bff\n"
        ".size tangled, . - tangled\n"
        ".type count_down, @function\n"
        "count_down: subs w0, w0, 1\n"
        "b.gt count_down\n"
        "ret\n"
        ".size count_down, . - count_down\n"
        ".type hand_over, @function\n"
        "hand_over: add w0, w0, 0\n"
        "b usleep\n"
        ".size hand_over, . - hand_over\n");

#else

/* Its jump lands on the second byte of an instruction. */
__asm__(".text\n"
        ".type tangled, @function\n"
        "tangled: jmp 1f + 1\n"
        "1: mov $0xc3c3c3c3, %eax\n"
        "ret\n"
        ".size tangled, . - tangled\n");

/* It starts with the head of its loop. */
__asm__(".text\n"
        ".type count_down, @function\n"
        "count_down: sub $1, %edi\n"
        "jg count_down\n"
        "mov %edi, %eax\n"
        "ret\n"
        ".size count_down, . - count_down\n");

/* It ends by a jump into the C library. */
__asm__(".text\n"
        ".type hand_over, @function\n"
        "hand_over: add $0, %edi\n"
        "jmp usleep@PLT\n"
        ".size hand_over, . - hand_over\n");

#endif

static WHOLE void descend(int depth) { /* NOLINT(misc-no-recursion) */
  usleep(2000);
  if (depth > 1)
    descend(depth - 1);
  counter++;
}

static WHOLE void bail_out(void) {
  usleep(2000);
  longjmp(way_out, 1);
}

static WHOLE void tick(void) {
  counter++;
}

static void *descend_in_thread(void *unused) {
  descend(1);
  return NULL;
}

/* Some linkers' files get theirs raised only once they run. */
static int await_semaphore(void) {
  for (int i = 0; i < 5000 && !job_semaphore; i++)
    usleep(1000);
  usleep(100000); /* for the probes after the first */
  return job_semaphore;
}

static void make_calls(void) {
  pthread_t thread;

  descend(3);
  pthread_create(&thread, NULL, descend_in_thread, NULL);
  pthread_join(thread, NULL);
  if (setjmp(way_out) == 0)
    bail_out();
  tick();
  counter += hand_over(5000);
  counter += count_down(10);
  if (await_semaphore()) {
    FIRE("long__job__start");
    usleep(2000);
    FIRE("long__job__done");
  }
}

/* Until a debugger's breakpoint, which is what a probe is, stands at or just after the start of @code. */
static int is_probed(const void *code) {
#ifdef __aarch64__
  const volatile unsigned *words = code, breakpoint = 0xd42000a0;

  return words[0] == breakpoint || words[1] == breakpoint;
#else
  const volatile unsigned char *bytes = code;

  return bytes[0] == 0xcc || bytes[4] == 0xcc;
#endif
}

static void await_probe(const void *code, int wanted) {
  for (int i = 0; i < 10000 && is_probed(code) != wanted; i++)
    usleep(1000);
}

/* The name lies in a page that nothing has touched. */
static void *look_up_present_call(void *library) {
  void *(*look_up)(const char *) = (void *(*)(const char *))dlsym(library, "eglGetProcAddress");
  static const char name[] = "eglSwapBuffersWithDamageKHR";
  int file = memfd_create("name", 0);

  if (write(file, name, sizeof name) != sizeof name)
    return NULL;
  await_probe((const void *)look_up, 1);
  return look_up(mmap(NULL, sizeof name, PROT_READ, MAP_PRIVATE, file, 0));
}

/* Three frames, of which the second has a hitch, and a fourth after a rest. */
static int draw(const char *library, int marks, int looks_up) {
  static const StallscopeSeries series = {"Own"};
  void *handle = dlopen(library, RTLD_NOW);
  void *address = !handle ? NULL : looks_up ? look_up_present_call(handle) : dlsym(handle, "eglSwapBuffers");
  void (*present)(void) = (void (*)(void))address;
  int ends[2];

  if (!present || pipe(ends) != 0)
    return EXIT_FAILURE;
  await_probe((const void *)present, 1);
  for (int i = 0; i < 5; i++) {
    if (marks)
      stallscope_span_begin(&series, "Frame");
    if (i == 4)
      poll(&(struct pollfd){ends[0], POLLIN}, 1, 100);
    usleep(i == 2 ? 50000 : 1000);
    present();
    if (marks)
      stallscope_span_end(&series);
  }
  return EXIT_SUCCESS;
}

static void tick_in_child(void) {
  for (int i = 0; i < 300; i++) {
    tick();
    usleep(1000);
  }
}

static WHOLE void fire_pair(void) {
  FIRE("short__job__start");
  FIRE("short__job__done");
}

static long long read_thread_time(void) {
  struct timespec now;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Prints the nanoseconds of a call, over so few that its probes are not dropped. */
static void time_calls(void (*function)(void)) {
  enum { N_CALLS = 4000 };

  usleep(500000);
  long long start = read_thread_time();
  for (int i = 0; i < N_CALLS; i++)
    function();
  printf("%lld\n", (read_thread_time() - start) / N_CALLS);
}

int main(int argc, char **argv) {
  const char *job = argc > 1 ? argv[1] : "";

  if (strcmp(job, "draw") == 0 || strcmp(job, "mark") == 0 || strcmp(job, "look-up") == 0)
    return draw(argv[2], strcmp(job, "mark") == 0, strcmp(job, "look-up") == 0);
  if (strcmp(job, "calls") == 0) {
    make_calls();
  } else if (strcmp(job, "flood") == 0) {
    for (int i = 0; i < 100000; i++)
      tick();
    await_probe((const void *)tick, 0);
    return is_probed((const void *)tick);
  } else if (strcmp(job, "time-calls") == 0 || strcmp(job, "time-usdt") == 0) {
    time_calls(strcmp(job, "time-calls") == 0 ? tick : fire_pair);
  } else if (strcmp(job, "fork") == 0) {
    if (fork() == 0)
      tick_in_child();
    wait(NULL);
  } else if (strcmp(job, "tell") == 0) {
    if (argc > 2)
      await_semaphore();
    while (fflush(stdout) == 0 && getchar() != EOF)
      printf("%d %d\n", is_probed((const void *)tick), job_semaphore != 0);
  }
  return EXIT_SUCCESS;
}
