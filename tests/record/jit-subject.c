/* Naps twice in code that it has generated, at one address under two names. It lists them as the variables of
 * .NET ask, or else in a perf map, which it removes once its input has ended. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, N_NAPS = 20 };

/* Makes a frame, and calls its argument. */
#ifdef __aarch64__
static const uint32_t instructions[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#else
static const uint8_t instructions[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
#endif

static void first_naps(void) {
  for (int i = 0; i < N_NAPS; i++)
    usleep(10000);
}

static void second_naps(void) {
  for (int i = 0; i < N_NAPS; i++)
    usleep(10001);
}

static void list(FILE *file, int is_dump, uintptr_t code, const char *name) {
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  const uint64_t record[] = {(uint64_t)(56 + strlen(name) + 1) << 32,
                             now.tv_sec * 1000000000 + now.tv_nsec,
                             0,
                             code,
                             code,
                             sizeof instructions,
                             0};
  if (is_dump) {
    fwrite(record, sizeof record, 1, file);
    fwrite(name, strlen(name) + 1, 1, file);
  } else {
    fprintf(file, "%lx %zx %s\n", (unsigned long)code, sizeof instructions, name);
  }
  fflush(file);
}

int main(void) {
  const char *folder = getenv("DOTNET_PerfMapEnabled") ? getenv("DOTNET_PerfMapJitDumpPath") : NULL;
  char path[PAGE];

  snprintf(path, sizeof path, folder ? "%s/jit-%d.dump" : "%s/perf-%d.map", folder ? folder : "/tmp",
           getpid());
  FILE *file = fopen(path, "w+x");
  char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void (*call)(void (*)(void));

  if (!file || code == MAP_FAILED)
    return 1;
  if (folder && (fwrite((uint32_t[10]){0x4a695444, 1, 40}, 40, 1, file) != 1 || fflush(file) != 0 ||
                 mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED))
    return 1;
  memcpy(code, instructions, sizeof instructions);
  __builtin___clear_cache(code, code + sizeof instructions);
  memcpy(&call, &code, sizeof call);
  list(file, folder != NULL, (uintptr_t)code, "first");
  call(first_naps);
  /* The test goes on once the recorder has read that line. */
  getchar();
  list(file, folder != NULL, (uintptr_t)code, "second");
  call(second_naps);
  puts(path);
  return folder ? 0 : unlink(path);
}
