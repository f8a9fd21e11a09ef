/* Prints trace-event JSON for the benchmark: nested calls on 16 threads, the same ones every time.
 *
 *   make-trace-json KIND [MEGABYTES]
 *
 * bare       X events with a name alone, all on one thread
 * arguments  X events with thread time and arguments that never repeat, as PyTorch writes them
 * flows      the same, and each innermost call launches a GPU kernel
 * edges      B and E events with thread time and arguments that repeat, as Chrome writes them */
#include <glib.h>
#include <stdio.h>

enum { N_THREADS = 16, N_FUNCTIONS = 500, N_FILES = 50, MAX_DEPTH = 5, MAX_CALLEES = 3 };

#define EPOCH G_GINT64_CONSTANT(1712195495519789) /* microseconds since 1970 */

typedef enum { KIND_BARE, KIND_ARGUMENTS, KIND_FLOWS, KIND_EDGES, N_KINDS } Kind;

static const char *const kind_names[N_KINDS] = {"bare", "arguments", "flows", "edges"};

typedef struct {
  Kind kind;
  GRand *random;
  long clocks[N_THREADS]; /* microseconds since EPOCH */
  guint64 n_events, size;
} Maker;

typedef struct {
  int thread, function;
  long start, end;
} Call;

G_GNUC_PRINTF(2, 3) static void put_event(Maker *self, const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *members = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  self->size += printf("{%s},\n", g_strdelimit(members, "'", '"'));
  self->n_events++;
}

static void put_edge(Maker *self, Call call, char phase, long time, const char *arguments) {
  put_event(
      self,
      "'pid':1,'tid':%d,'ts':%ld,'ph':'%c','cat':'toplevel','name':'Function%d::Run','tts':%ld,'args':{%s}",
      call.thread, EPOCH + time, phase, call.function, time / 2, arguments);
}

static void put_launch(Maker *self, Call call) {
  guint64 id = self->n_events;
  long start = EPOCH + call.start;

  put_event(self, "'ph':'s','id':%lu,'pid':1,'tid':%d,'ts':%ld.125,'cat':'ac2g','name':'ac2g'", id,
            call.thread, start);
  put_event(
      self,
      "'ph':'X','cat':'kernel','name':'k','pid':0,'tid':%d,'ts':%ld,'dur':1,'args':{'stream':7,'correlation':%lu}",
      call.thread, start + 5, id);
  put_event(self, "'ph':'f','id':%lu,'pid':0,'tid':%d,'ts':%ld,'cat':'ac2g','name':'ac2g','bp':'e'", id,
            call.thread, start + 5);
}

static void put_return(Maker *self, Call call) {
  if (self->kind == KIND_EDGES)
    put_edge(self, call, 'E', call.end, "");
  else if (self->kind == KIND_BARE)
    put_event(self, "'ph':'X','name':'Function%d::Run','pid':1,'tid':%d,'ts':%ld.125,'dur':%ld",
              call.function, call.thread, call.start, call.end - call.start);
  else
    put_event(self,
              "'ph':'X','cat':'cpu_op','name':'Function%d::Run','pid':1,'tid':%d,'ts':%ld.125,'dur':%ld,"
              "'tdur':1,'args':{'External id':%lu,'Ev Idx':%lu}",
              call.function, call.thread, EPOCH + call.start, call.end - call.start, self->n_events,
              self->n_events);
}

static void put_call(Maker *self, int thread, int depth) {
  Call call = {thread, g_rand_int_range(self->random, 0, N_FUNCTIONS), self->clocks[thread]};
  int n_callees = depth < MAX_DEPTH ? g_rand_int_range(self->random, 0, MAX_CALLEES + 1) : 0;

  if (self->kind == KIND_EDGES) {
    g_autofree char *arguments = g_strdup_printf("'src_file':'../../a%d.cc'", call.function % N_FILES);
    put_edge(self, call, 'B', call.start, arguments);
  }
  self->clocks[thread] += g_rand_int_range(self->random, 1, 10);
  for (int i = 0; i < n_callees; i++)
    put_call(self, thread, depth + 1);
  call.end = self->clocks[thread] += g_rand_int_range(self->random, 1, 10);
  put_return(self, call);
  if (self->kind == KIND_FLOWS && depth == MAX_DEPTH)
    put_launch(self, call);
}

int main(int argc, char **argv) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  Maker self = {.random = random};
  guint64 megabytes = 100;

  while (argc > 1 && self.kind < N_KINDS && !g_str_equal(argv[1], kind_names[self.kind]))
    self.kind++;
  if (argc < 2 || argc > 3 || self.kind == N_KINDS ||
      (argc == 3 && !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXINT32, &megabytes, NULL))) {
    g_printerr("Usage: make-trace-json bare|arguments|flows|edges [MEGABYTES]\n");
    return 2;
  }
  printf("{\"traceEvents\":[\n");
  while (self.size < megabytes * 1000000 && !ferror(stdout))
    put_call(&self, self.kind == KIND_BARE ? 0 : g_rand_int_range(random, 0, N_THREADS), 0);
  printf("{}]}\n");
  return fflush(stdout) != 0 || ferror(stdout);
}
