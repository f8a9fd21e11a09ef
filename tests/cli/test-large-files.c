/* Captures that are large beside the memory, which a limit on the data segment makes small. */
#include "shell.h"

/* Its native file is over 8 MB, and so is mapped and checked only once. */
#define GENERATE "'" STS_MAKE_CAPTURE "' 400000"

/* A capture of this many events needs more than a limit of 160 MB. */
#define GENERATE_MORE "'" STS_MAKE_CAPTURE "' 3000000"

/* The threads' stacks count against it, so their number and size are fixed. */
#define LIMIT(megabytes) "export STALLSCOPE_THREADS=2; ulimit -s 1024; ulimit -d " #megabytes "000; "

static void test_checked_once(void) {
  assert_prints("export XDG_CACHE_HOME=~/cache; notes() { ls ~/cache/stallscope/checked | wc -l; };" GENERATE
                " | cli convert - -o ~/own 2> /dev/null; notes;"
                "cp -p ~/own ~/copy; cli info ~/copy > /dev/null; notes;"
                "cli info ~/copy > /dev/null; notes",
                "1\n2\n2\n");

  /* Neither the size nor the time of modification gives this change away. */
  assert_tells("export XDG_CACHE_HOME=~/cache;"
               "printf stranger | dd of=$HOME/copy bs=1 seek=4000000 conv=notrunc status=none;"
               "touch -r ~/own ~/copy; cli info ~/copy",
               1, "checksum");
}

static void test_cut_while_mapped(void) {
  assert_tells(GENERATE " | cli convert - -o ~/open 2> /dev/null;"
                        "{ cli switches ~/open --csv; echo $? > ~/status; } |"
                        "{ head -c 1; : > ~/open; cat; } > /dev/null; exit $(cat ~/status)",
               1, "was cut or overwritten while it was open");
}

static void test_larger_than_memory(void) {
#ifdef __SANITIZE_ADDRESS__
  g_test_skip("ASan's shadow memory counts against the limit");
#else
  assert_tells(LIMIT(160) GENERATE_MORE " | cli summary -", 1, "--from +0 --to +10");

  assert_prints(GENERATE_MORE " | cli convert - -o ~/free 2> /dev/null;" LIMIT(160) GENERATE_MORE
                " | cli convert - -o ~/limited 2> /dev/null;"
                "cmp ~/free ~/limited && ls -A ~ | grep -e free -e limited",
                "free\nlimited\n");

  const char *threads = run("cli threads ~/free --json").out;
  g_assert_nonnull(strstr(threads, "stalled_ns"));
  assert_prints(LIMIT(40) "test $(wc -c < ~/limited) -gt 90000000 && cli threads ~/limited --json", threads);
  assert_prints(LIMIT(40) "cli summary ~/limited", run("cli summary ~/free").out);
  assert_tells(LIMIT(40) "cli summary ~/limited --group-by core", 1, "Choose a shorter range");
  assert_prints("cli render ~/free -o ~/free.png;" LIMIT(88) "cli render ~/limited -o ~/limited.png;"
                                                             "cmp ~/free.png ~/limited.png && echo same",
                "same\n");
#endif
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/large-files/checked-once", test_checked_once);
  g_test_add_func("/large-files/cut-while-mapped", test_cut_while_mapped);
  g_test_add_func("/large-files/larger-than-memory", test_larger_than_memory);
  return g_test_run();
}
