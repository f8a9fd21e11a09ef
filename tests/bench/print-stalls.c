/* Prints a line for each stall of a capture: its thread, and its frames from the innermost, between tabs. */
#include <stdio.h>

#include "sts-loader.h"

static void print_stall(const StsCapture *capture, const StsThread *thread, StsStackId stack) {
  printf("%s", thread->channel.name);
  for (; stack != STS_NO_STACK; stack = capture->stacks.parent[stack]) {
    const StsFrame *frame = sts_stacks_top(&capture->stacks, stack);
    printf("\t%s|%s|%s|%u", sts_capture_string(capture, frame->module),
           sts_capture_string(capture, frame->function), sts_capture_string(capture, frame->file),
           frame->line);
  }
  printf("\n");
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(StsCapture) capture = argc == 2 ? sts_load(&(StsLoadOptions){argv[1]}, NULL, &error) : NULL;

  if (!capture) {
    g_printerr("%s\n", error ? error->message : "Usage: print-stalls CAPTURE");
    return 1;
  }
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++)
      print_stall(capture, thread, thread->runs.stack[row]);
  }
  return 0;
}
