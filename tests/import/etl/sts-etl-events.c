#include "sts-etl-events.h"

#define DXGKRNL "802ec45a-1e99-4b83-9920-87c98277ba9d"
#define POINTER "p:0x%" G_GINT64_MODIFIER "x"

static gboolean is_windows_7(const StsEtlWriter *self) {
  return self->options.build < 9200;
}

void sts_etl_process(StsEtlWriter *self, const char *name) {
  sts_etl_write_system(self, 0x0303, is_windows_7(self) ? 3 : 4,
                       "p:0 4:%d 4:4 4:1 4:259 p:0 %s p:0x1234 p:0 1:1 1:1 z:5 1:5 4:18 a:%s w:%s", self->pid,
                       is_windows_7(self) ? "" : "4:0", name, name);
}

void sts_etl_thread(StsEtlWriter *self, guint hook, gint32 tid, guint64 start, const char *name) {
  sts_etl_write_system(self, hook, 3,
                       "4:%d 4:%d p:0 p:0 p:0 p:0 p:3 " POINTER " p:0 4:0 1:8 1:5 1:2 1:0 w:'%s'", self->pid,
                       tid, start, name);
}

void sts_etl_image(StsEtlWriter *self, guint hook, guint64 base, const char *path) {
  sts_etl_write_system(self, hook, 2, POINTER " p:0x10000 4:%d 4:%u 4:0x5f000000 4:0 p:0 z:16 w:'%s'", base,
                       self->pid, g_str_hash(path), path);
}

void sts_etl_begin_game(StsEtlWriter *self) {
  self->pid = 0;
  sts_etl_image(self, IMAGE_AT_START, 0xffff800080000000, "\\SystemRoot\\system32\\ntoskrnl.exe");
  self->pid = 100;
  sts_etl_process(self, "game.exe");
  sts_etl_image(self, IMAGE_AT_START, 0x400000, "\\Device\\HarddiskVolume2\\game\\game.exe");
  sts_etl_thread(self, THREAD_AT_START, MAIN, 0x401000, "Main");
  sts_etl_thread(self, THREAD_AT_START, LOADER, 0x402000, "Loader");
}

void sts_etl_switch(StsEtlWriter *self, gint32 to, guint state, guint reason) {
  sts_etl_write_perfinfo(self, 0x0524, 2, "4:%d 4:%d 1:9 1:8 2:0 1:%u 1:1 1:%u 1:0 z:8", to, self->tid,
                         reason, state);
}

void sts_etl_ready(StsEtlWriter *self, gint32 tid, guint reason, int increment, guint flags) {
  sts_etl_write_perfinfo(self, 0x0532, 2, "4:%d 1:%u 1:%d 1:%u 1:0", tid, reason, increment, flags);
}

void sts_etl_sample(StsEtlWriter *self, guint64 address) {
  sts_etl_write_perfinfo(self, 0x0f2e, 2, POINTER " 4:%d 2:1 2:0", address, self->tid);
}

void sts_etl_stack(StsEtlWriter *self, guint64 owner_ticks, gint32 tid, const char *frames) {
  sts_etl_write_perfinfo(self, 0x1820, 2, "t:%" G_GUINT64_FORMAT " 4:%d 4:%d %s", owner_ticks, self->pid, tid,
                         frames);
}

void sts_etl_file_name(StsEtlWriter *self, guint hook, guint key, const char *path) {
  sts_etl_write_perfinfo(self, hook, 2, "p:%u w:'%s'", key, path);
}

void sts_etl_file_open(StsEtlWriter *self, guint irp, guint key, const char *path) {
  if (is_windows_7(self))
    sts_etl_write_system(self, 0x0440, 2, "p:%u p:%d p:%u z:12 w:'%s'", irp, self->tid, key + 1, path);
  else
    sts_etl_write_system(self, 0x0440, 3, "p:%u p:%u 4:%d z:12 w:'%s'", irp, key + 1, self->tid, path);
}

void sts_etl_file_call(StsEtlWriter *self, guint hook, guint irp, guint key, guint flags) {
  if (is_windows_7(self))
    sts_etl_write_perfinfo(self, hook, 2, "8:0 p:%u p:%d p:%u p:%u 4:65536 4:%u", irp, self->tid, key + 1,
                           key, flags);
  else
    sts_etl_write_perfinfo(self, hook, 3, "8:0 p:%u p:%u p:%u 4:%d 4:65536 4:%u 4:0", irp, key + 1, key,
                           self->tid, flags);
}

void sts_etl_file_done(StsEtlWriter *self, guint irp, guint bytes, guint32 status) {
  sts_etl_write_perfinfo(self, 0x044c, is_windows_7(self) ? 2 : 3, "p:%u p:%u 4:%u", irp, bytes, status);
}

void sts_etl_disk(StsEtlWriter *self, guint hook, guint disk, guint bytes, guint key, guint duration) {
  if (is_windows_7(self))
    sts_etl_write_system(self, hook, 2, "4:%u 4:0 4:%u z:12 p:%u p:1 8:%u", disk, bytes, key, duration);
  else
    sts_etl_write_perfinfo(self, hook, 3, "4:%u 4:0 4:%u z:12 p:%u p:1 8:%u 4:%d", disk, bytes, key, duration,
                           self->tid);
}

void sts_etl_sdk(StsEtlWriter *self, const char *provider, guint id, int span, const char *series,
                 const char *wide, const char *narrow) {
  gboolean is_span = id <= SDK_LEAVE;
  g_autofree char *span_field = is_span ? g_strdup_printf("4:%d", span) : g_strdup("");

  sts_etl_write_event(self, (StsEtlHeader){provider, id, 1, is_span ? id : 0, is_span ? 1 : id - 1},
                      "1:%u 1:4 1:0 %s w:'%s' w:'%s' a:'%s'", id, span_field, series, wide, narrow);
}

void sts_etl_gpu_packet(StsEtlWriter *self, guint event, guint context, guint id) {
  StsEtlHeader header = {DXGKRNL, event, event != DMA_RETIRE};

  if (event == GPU_QUEUED)
    sts_etl_write_event(self, header, "p:%u 4:0 4:%u z:20 p:0 p:0 8:0", context, 1000 + id);
  else if (event == DMA_SUBMIT)
    sts_etl_write_event(self, header, "p:%u p:0 4:0 8:%u 4:%u p:0 4:0", context, id, 1000 + id);
  else
    sts_etl_write_event(self, header, "p:%u 4:0 8:%u 4:%u 4:%d", context, id, 1000 + id,
                        event == DMA_INTERRUPT);
}

void sts_etl_gpu_context(StsEtlWriter *self, guint context, guint adapter, guint node, guint type) {
  guint device = 0xd0000 + context;

  sts_etl_write_event(self, (StsEtlHeader){DXGKRNL, 29}, "p:%d p:%u 4:0 p:%u", self->pid, adapter, device);
  sts_etl_write_event(self, (StsEtlHeader){DXGKRNL, 32}, "p:%u 4:%u z:28 p:%u", device, node, context);
  if (type != 0)
    sts_etl_write_event(self, (StsEtlHeader){DXGKRNL, 250}, "p:%u 4:%u 4:%u w:", adapter, node, type);
}

void sts_etl_tell_kernel_story(StsEtlWriter *self) {
  sts_etl_begin_game(sts_etl_at(self, 0, 0, 0));
  sts_etl_write_classic(self, "9b79ee91-b5fd-41c0-a243-4248e266e9d0", 35,
                        "w:'\\Device\\HarddiskVolume2\\' w:'C:\\'");
  sts_etl_switch(sts_etl_at(self, 100, 0, 0), MAIN, READY, 0);
  sts_etl_switch(sts_etl_at(self, 150, 1, 0), LOADER, READY, 0);
  sts_etl_switch(sts_etl_at(self, 300, 0, MAIN), 0, WAITING, USER_REQUEST);
  sts_etl_file_call(sts_etl_at(self, 320, 1, LOADER), FILE_READ, 1, 0x50, 0);
  sts_etl_switch(sts_etl_at(self, 340, 1, LOADER), 0, WAITING, EXECUTIVE);
  sts_etl_disk(sts_etl_at(self, 500, 1, LOADER), DISK_READ, 0, 4096, 0x50, 170);
  sts_etl_ready(sts_etl_at(self, 505, 1, 0), LOADER, 1, 1, 1);
  sts_etl_switch(sts_etl_at(self, 520, 1, 0), LOADER, READY, 0);
  sts_etl_file_done(sts_etl_at(self, 540, 1, LOADER), 1, 4096, 0);
  sts_etl_sample(sts_etl_at(self, 560, 1, LOADER), 0x402040);
  sts_etl_ready(sts_etl_at(self, 600, 1, LOADER), MAIN, 2, 2, 0);
  sts_etl_stack(self, 600, LOADER, "p:0xffff800080000200 p:0x402080");
  sts_etl_switch(sts_etl_at(self, 650, 0, 0), MAIN, READY, 0);
  sts_etl_stack(self, 650, MAIN, "p:0xffff800080000100 p:0x401110 p:0x401020");
  sts_etl_file_name(sts_etl_at(self, 1000, 0, MAIN), NAME_AT_END, 0x50,
                    "\\Device\\HarddiskVolume2\\game\\level.dat");
}

void sts_etl_tell_user_story(StsEtlWriter *self) {
  sts_etl_sdk(sts_etl_at(self, 200, 0, MAIN), STS_ETL_SDK, SDK_ENTER, 1, "Render", "Frame", "");
  sts_etl_write_event(
      sts_etl_at(self, 310, 1, LOADER),
      (StsEtlHeader){STS_ETL_OWN_PROVIDER, .name = "Game", .schema = "1:0 a:Load a:Level 1:7"}, "4:3");
  sts_etl_gpu_context(sts_etl_at(self, 660, 0, MAIN), 0xc1, 0xa1, 0, 1);
  sts_etl_gpu_packet(sts_etl_at(self, 700, 0, MAIN), GPU_QUEUED, 0xc1, 1);
  sts_etl_gpu_packet(sts_etl_at(self, 720, 0, 0), DMA_SUBMIT, 0xc1, 1);
  sts_etl_sdk(sts_etl_at(self, 800, 0, MAIN), STS_ETL_SDK, SDK_LEAVE, 1, "Render", "", "");
  sts_etl_gpu_packet(sts_etl_at(self, 900, 0, 0), DMA_INTERRUPT, 0xc1, 1);
}
