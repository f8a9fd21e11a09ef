/* DirectX engines and their packets. */
#include "sts-etl-events.h"

/* @owner queues it 10 ticks before the scheduler's thread submits it. */
static void run_packet(StsEtlWriter *writer, gint32 owner, guint context, guint id, guint start, guint end) {
  gint32 pid = writer->pid;

  sts_etl_gpu_packet(sts_etl_at(writer, start - 10, 0, owner), GPU_QUEUED, context, id);
  writer->pid = 4;
  sts_etl_gpu_packet(sts_etl_at(writer, start, 1, 8), DMA_SUBMIT, context, id);
  sts_etl_gpu_packet(sts_etl_at(writer, end, 1, 0), DMA_INTERRUPT, context, id);
  sts_etl_gpu_packet(sts_etl_at(writer, end + 5, 1, 8), DMA_RETIRE, context, id);
  writer->pid = pid;
}

static void test_engines(void) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){0});

  run_packet(writer, MAIN, 0xc1, 1, 100, 200);
  run_packet(writer, MAIN, 0xc3, 1, 120, 140);
  run_packet(writer, MAIN, 0xc4, 1, 300, 310);
  writer->pid = 200;
  run_packet(writer, 21, 0xc2, 2, 150, 260);
  /* The closing rundown tells whose they were. */
  sts_etl_gpu_context(sts_etl_at(writer, 900, 0, 21), 0xc1, 0xa1, 0, 1);
  sts_etl_gpu_context(writer, 0xc2, 0xa1, 0, 1);
  sts_etl_gpu_context(writer, 0xc3, 0xa1, 4, 6);
  sts_etl_gpu_context(writer, 0xc4, 0xa2, 0, 0);
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_GPU_PACKETS, "pid start duration queued engine"), ==,
                  "100 100 100 10 GPU 0 engine 0 (3D)|100 120 20 10 GPU 0 engine 4 (Copy)|"
                  "200 200 60 60 GPU 0 engine 0 (3D)|100 300 10 10 GPU 1 engine 0");
}

static void test_inferred_engines(void) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){0});

  run_packet(writer, MAIN, 0xc1, 500, 100, 110);
  run_packet(writer, MAIN, 0xc2, 70, 200, 210);
  run_packet(writer, MAIN, 0xc3, 501, 300, 310);
  run_packet(writer, MAIN, 0xc1, 502, 400, 410);
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_GPU_PACKETS, "engine"), ==,
                  "GPU engine #1 (inferred)|GPU engine #2 (inferred)|GPU engine #1 (inferred)|"
                  "GPU engine #1 (inferred)");
}

static void test_hardware_queue(void) {
  static const char provider[] = "802ec45a-1e99-4b83-9920-87c98277ba9d";
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){0});

  sts_etl_gpu_context(sts_etl_at(writer, 10, 0, MAIN), 0xc1, 0xa1, 0, 1);
  sts_etl_write_event(writer, (StsEtlHeader){provider, 422}, "p:0xc1 p:0xe1 p:0xe2");
  sts_etl_gpu_packet(sts_etl_at(writer, 90, 0, MAIN), GPU_QUEUED, 0xe2, 1);
  sts_etl_write_event(sts_etl_at(writer, 100, 0, 0), (StsEtlHeader){provider, 450}, "p:0xe2 8:77");
  sts_etl_write_event(sts_etl_at(writer, 160, 0, 0), (StsEtlHeader){provider, 451}, "p:0xe2 8:77");
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_GPU_PACKETS, "pid start duration engine"), ==,
                  "100 100 60 GPU 0 engine 0 (3D)");
}

static void test_missing_halves(void) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){0});

  sts_etl_gpu_packet(sts_etl_at(writer, 50, 0, 0), DMA_INTERRUPT, 0xc1, 1);
  sts_etl_gpu_packet(sts_etl_at(writer, 100, 0, 0), DMA_SUBMIT, 0xc1, 2);
  sts_etl_gpu_packet(sts_etl_at(writer, 130, 0, 0), DMA_RETIRE, 0xc1, 2);
  sts_etl_gpu_packet(sts_etl_at(writer, 200, 0, 0), DMA_SUBMIT, 0xc1, 3);
  g_autoptr(StsCapture) capture = sts_etl_open(sts_etl_save(writer, "capture"));

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_GPU_PACKETS, "pid start duration"), ==, "null 100 30");
  g_assert_true(sts_test_has_warning(capture, "1 GPU job has no recorded completion"));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/etl/gpu/engines", test_engines);
  g_test_add_func("/etl/gpu/inferred-engines", test_inferred_engines);
  g_test_add_func("/etl/gpu/hardware-queue", test_hardware_queue);
  g_test_add_func("/etl/gpu/missing-halves", test_missing_halves);
  return g_test_run();
}
