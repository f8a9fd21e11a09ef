/* The events of Windows that the tests tell their stories with. Each is written at the writer's time. */
#pragma once

#include "sts-etl-writer.h"

#define STS_ETL_CLR "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4"
#define STS_ETL_SDK "8d4925ab-505a-483b-a7e0-6f824a07a6f0"
#define STS_ETL_OWN_PROVIDER "11111111-2222-3333-4444-555555555555"

/* The threads of sts_etl_begin_game(). */
enum { MAIN = 11, LOADER = 12 };

enum { THREAD_START = 0x0501, THREAD_END, THREAD_AT_START, THREAD_AT_END };
enum { IMAGE_LOAD = 0x030a, IMAGE_UNLOAD = 0x1402, IMAGE_AT_START, IMAGE_AT_END };
enum { NAME_CREATE = 0x0420, NAME_DELETE = 0x0423, NAME_AT_END };
enum { DISK_READ = 0x010a, DISK_WRITE, FILE_READ = 0x0443, FILE_WRITE };

/* A switch's states and reasons. */
enum { READY = 1, TERMINATED = 4, WAITING };
enum { EXECUTIVE = 0, DELAY_EXECUTION = 4, USER_REQUEST = 6, WR_QUANTUM_END = 30 };

enum { SDK_ENTER = 1, SDK_LEAVE, SDK_FLAG, SDK_MESSAGE };
enum { DMA_SUBMIT = 175, DMA_RETIRE, DMA_INTERRUPT, GPU_QUEUED };

/* These are about the writer's process. An image is 0x10000 bytes long, and was linked at 0x5f000000. */
void sts_etl_process(StsEtlWriter *self, const char *name);
void sts_etl_thread(StsEtlWriter *self, guint hook, gint32 tid, guint64 start, const char *name);
void sts_etl_image(StsEtlWriter *self, guint hook, guint64 base, const char *path);

/* Process 100 is game.exe, at 0x400000, with the threads Main and Loader. The kernel is at
 * 0xffff800080000000, or its low half. */
void sts_etl_begin_game(StsEtlWriter *self);

/* From the writer's thread, with priority 8, to one with priority 9. */
void sts_etl_switch(StsEtlWriter *self, gint32 to, guint state, guint reason);
void sts_etl_ready(StsEtlWriter *self, gint32 tid, guint reason, int increment, guint flags);
void sts_etl_sample(StsEtlWriter *self, guint64 address);

/* @frames are fields, innermost first. */
void sts_etl_stack(StsEtlWriter *self, guint64 owner_ticks, gint32 tid, const char *frames);

/* Before Windows 8's build these have their older layouts. A file's object is its key plus one. */
void sts_etl_file_name(StsEtlWriter *self, guint hook, guint key, const char *path);
void sts_etl_file_open(StsEtlWriter *self, guint irp, guint key, const char *path);
void sts_etl_file_call(StsEtlWriter *self, guint hook, guint irp, guint key, guint flags);
void sts_etl_file_done(StsEtlWriter *self, guint irp, guint bytes, guint32 status);
void sts_etl_disk(StsEtlWriter *self, guint hook, guint disk, guint bytes, guint key, guint duration);

void sts_etl_sdk(StsEtlWriter *self, const char *provider, guint id, int span, const char *series,
                 const char *wide, const char *narrow);

/* @id is the submission's, and the packet's sequence number is 1000 more. */
void sts_etl_gpu_packet(StsEtlWriter *self, guint event, guint context, guint id);

/* A context on engine @node of @adapter, which the trace describes as of @type unless that is 0. */
void sts_etl_gpu_context(StsEtlWriter *self, guint context, guint adapter, guint node, guint type);

/* The game's frame, with something of every kind: what the kernel's session has, and what the program's. */
void sts_etl_tell_kernel_story(StsEtlWriter *self);
void sts_etl_tell_user_story(StsEtlWriter *self);
