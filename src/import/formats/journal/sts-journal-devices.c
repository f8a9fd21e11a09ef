#include "sts-journal-devices.h"

#include "sts-interrupt-names.h"

static StsStringId add_name(StsStrings *strings, const char *name, gsize room) {
  return sts_strings_add_len(strings, name, strnlen(name, room));
}

static gboolean read_interrupted(const StsAnyRecord *record, StsStrings *strings, StsEvent *event) {
  static const char *const tracepoints[STS_N_INTERRUPT_KINDS] = {[STS_INTERRUPT_TIMER] = "hrtimer_expire",
                                                                 [STS_INTERRUPT_WORK] = "irq_work",
                                                                 [STS_INTERRUPT_CALL] = "call_function",
                                                                 [STS_INTERRUPT_SINGLE_CALL] =
                                                                     "call_function_single"};
  const StsInterruptRecord *interrupt = &record->interrupt;

  if (interrupt->length > record->head.time || interrupt->kind >= STS_N_INTERRUPT_KINDS)
    return FALSE;
  event->interrupted.start = event->time - (StsTime)interrupt->length;
  if (interrupt->kind == STS_INTERRUPT_DEVICE)
    event->interrupted.name = sts_name_irq(strings, sts_text_of(sts_record_get_rest(record, NULL)));
  else if (interrupt->kind == STS_INTERRUPT_SOFTWARE)
    event->interrupted.name = sts_name_softirq(strings, interrupt->vector);
  else
    event->interrupted.name = sts_strings_add(strings, tracepoints[interrupt->kind]);
  return TRUE;
}

static gboolean read_disk(const StsAnyRecord *record, StsStrings *strings, StsEvent *event) {
  static const StsDiskOperation operations[] = {STS_DISK_READ, STS_DISK_WRITE, STS_DISK_FLUSH};
  const StsDiskRecord *disk = &record->disk;

  event->disk = (StsDiskEvent){
      .sector = disk->sector,
      .n_sectors = disk->n_sectors,
      .major = disk->major,
      .minor = disk->minor,
      .operation = disk->operation < G_N_ELEMENTS(operations) ? operations[disk->operation] : STS_DISK_OTHER,
      .device = add_name(strings, disk->device, sizeof disk->device)};
  return TRUE;
}

static gboolean read_gpu(const StsAnyRecord *record, StsStrings *strings, StsEvent *event) {
  const StsGpuRecord *gpu = &record->gpu;

  event->gpu = (StsGpuEvent){.context = gpu->context,
                             .sequence = gpu->sequence,
                             .engine = add_name(strings, gpu->engine, sizeof gpu->engine),
                             .device = add_name(strings, gpu->device, sizeof gpu->device)};
  return TRUE;
}

gboolean sts_journal_read_device(const StsAnyRecord *record, StsStrings *strings, StsEvent *event) {
  StsRecordType type = record->head.type;

  if (type == STS_RECORD_INTERRUPTED)
    return read_interrupted(record, strings, event);
  if (type == STS_RECORD_DISK_QUEUE || type == STS_RECORD_DISK_ISSUE || type == STS_RECORD_DISK_DONE)
    return read_disk(record, strings, event);
  return read_gpu(record, strings, event);
}
