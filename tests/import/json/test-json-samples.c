/* Samples and switches in trace-event JSON. */
#include "json-text.h"

#define FRAME "{'ph':'X','name':'Frame','pid':7,'tid':8,'ts':100,'dur':900}"

/* "time tid inner<outer|…" */
static const char *describe_samples(const StsCapture *capture) {
  const StsSamples *samples = &capture->samples;
  GString *text = g_string_new(NULL);

  for (guint32 row = 0; row < samples->table.n_rows; row++) {
    g_string_append_printf(text, "%s%ld %d", row > 0 ? "|" : "", (long)(samples->time[row] / STS_MICROSECOND),
                           sts_capture_thread(capture, samples->thread[row])->tid);
    for (StsStackId stack = samples->stack[row]; stack != STS_NO_STACK; stack = capture->stacks.parent[stack])
      g_string_append_printf(text, "%c%s", stack == samples->stack[row] ? ' ' : '<',
                             sts_capture_string(capture, sts_stacks_top(&capture->stacks, stack)->function));
  }
  return keep_text(text);
}

/* The chunks come from another thread and out of order, and another process has the same profile id. */
static void test_profile_chunks(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'args':{'data':{'cpuProfile':{'nodes':[{'id':'5','parent':2,'callFrame':{'functionName':''}}],"
      "'samples':[5,4,2]},'timeDeltas':['30',10,-15]}},'id':'0x1','name':'ProfileChunk','ph':'P','pid':7,'tid':9,'ts':400},"
      "{'ph':'P','name':'Profile','id':'0x1','pid':7,'tid':8,'ts':100,'args':{'data':{'startTime':5}}},"
      "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':7,'tid':9,'ts':300,'args':{'data':{'cpuProfile':{'nodes':["
      "{'id':1,'callFrame':{'functionName':'(root)'}},{'id':2,'parent':1,'callFrame':{'functionName':'main'}},"
      "{'id':3,'parent':2,'callFrame':{'functionName':'RegExp: \\'\\\\d','url':'file:///a%20b.js','lineNumber':4}},"
      "{'id':4,'parent':1,'callFrame':{'functionName':'(idle)'}}],'samples':[3,2]},'timeDeltas':[10,10]}}},"
      "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':6,'tid':6,'ts':350,"
      "'args':{'data':{'cpuProfile':{'samples':[1,1]},'timeDeltas':[1,1]}}}]");
  const StsFrame *frame = sts_stacks_top(&capture->stacks, capture->samples.stack[0]);

  g_assert_cmpstr(describe_samples(capture), ==,
                  "110 8 RegExp: \"\\d<main|120 8 main|145 8 main|150 8 (anonymous)<main");
  g_assert_cmpstr(sts_capture_string(capture, frame->file), ==, "/a b.js");
  g_assert_cmpuint(frame->line, ==, 5);
  g_assert_true(sts_test_has_warning(capture, "2 samples were skipped"));
}

static void test_listed_samples(void) {
  g_autoptr(StsCapture) capture = load_json(
      "{'samples':[{'tid':8,'ts':300,'sf':2},{'tid':8,'ts':200.0,'sf':'1'},{'tid':3,'ts':250,'sf':'x'},{'tid':8}],"
      "'traceEvents':[" FRAME ",{'sf':2,'ph':'P','pid':7,'tid':8,'ts':400},"
      "{'ph':'P','pid':7,'tid':8,'ts':500,'stack':['0x1','0x2']},{'ph':'P','ts':600}],'traceName':'C:\\q',"
      "'stackFrames':{'2':{'name':'blend','parent':'1'},'1':{'name':'main'},'x':{'name':'loop','parent':'x'}}}");

  g_assert_cmpstr(describe_samples(capture), ==,
                  "200 8 main|250 3 loop|300 8 blend<main|400 8 blend<main|500 8 0x2<0x1");
  assert_list(capture, THREADS, "tid pid", "8 7|3 null");
  g_assert_true(sts_test_has_warning(capture, "passed over: phase P (1), samples (1)"));
}

static void test_fuchsia(void) {
  g_autoptr(StsCapture) capture = load_json(
      "{'traceEvents':[" FRAME "],'systemTraceEvents':{'type':'fuchsia','events':["
      "{'ph':'p','pid':7,'name':'game'},{'ph':'t','pid':7,'tid':8,'name':'render'},{'ph':'w','ts':1},"
      "{'ph':'k','ts':200,'cpu':1,'out':{'pid':7,'tid':8,'state':771,'prio':20},'in':{'pid':0,'tid':6444931392,'prio':0}},"
      "{'ph':'k','ts':300.5,'cpu':1,'out':{'pid':0,'tid':6444931392,'state':1},'in':{'pid':7,'tid':8}},"
      "{'ph':'k','ts':400,'cpu':1,'out':{'pid':7,'tid':8,'state':1},'in':{'pid':0,'tid':4294967299,'prio':31}}]}}");
  const StsThread *thread = sts_test_thread(capture, "render");

  assert_list(capture, STALLS, "tid duration_ns", "8 100500|8 600000");
  g_assert_cmpint(thread->runs.state[0], ==, STS_STATE_SLEEPING);
  g_assert_cmpint(thread->runs.state[1], ==, STS_STATE_RUNNABLE);
  g_assert_cmpuint(capture->threads->len, ==, 2);
  g_assert_cmpstr(process_of(capture, "render"), ==, "game");
  g_assert_true(sts_test_has_warning(capture, "systemTraceEvents (1)"));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/json-samples/profile-chunks", test_profile_chunks);
  g_test_add_func("/json-samples/listed", test_listed_samples);
  g_test_add_func("/json-samples/fuchsia", test_fuchsia);
  return g_test_run();
}
