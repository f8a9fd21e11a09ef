/* The table of the types of item, which sts-fields.h declares. */
#include <glib/gi18n.h>

#include "sts-fields.h"

const StsItemTypeInfo sts_item_types[STS_N_ITEM_TYPES + 1] = {
    [STS_ITEMS_SWITCHES] = {{"switches", N_("Context Switches")},
                            N_("Context switches"),
                            {"context_switches", N_("Context switches")},
                            sts_switch_fields,
                            "to-thread,to-stack",
                            STS_ELEMENT_SWITCH,
                            STS_LACK_SWITCHES,
                            STS_ABOUT_STALLS | STS_ABOUT_RUNS},
    [STS_ITEMS_STALLS] = {{"stalls", N_("Stalls")},
                          N_("Stalls, with what they waited for and who readied them"),
                          {0},
                          sts_stall_fields,
                          "thread,stack",
                          STS_ELEMENT_STALL,
                          STS_LACK_SWITCHES,
                          STS_ABOUT_STALLS},
    [STS_ITEMS_MARKERS] = {{"markers", N_("Markers")},
                           N_("Marker spans, flags and messages"),
                           {"markers", N_("Markers")},
                           sts_marker_fields,
                           "name",
                           STS_ELEMENT_MARKER,
                           STS_LACK_MARKERS,
                           STS_ABOUT_SPANS},
    [STS_ITEMS_FILE_OPERATIONS] = {{"operations", N_("File Operations")},
                                   N_("File operations, one by one"),
                                   {"file_operations", N_("File operations")},
                                   sts_file_operation_fields,
                                   "file,direction",
                                   STS_ELEMENT_FILE_OPERATION,
                                   STS_LACK_FILE_OPERATIONS,
                                   STS_ABOUT_TRANSFERS},
    [STS_ITEMS_DISK_REQUESTS] = {{"disks", N_("Disk Requests")},
                                 N_("Disk requests"),
                                 {"disk_requests", N_("Disk requests")},
                                 sts_disk_request_fields,
                                 "device,direction",
                                 STS_ELEMENT_DISK_REQUEST,
                                 STS_LACK_DISK_REQUESTS,
                                 STS_ABOUT_TRANSFERS,
                                 STS_PROGRAM_BIT},
    [STS_ITEMS_GPU_PACKETS] = {{"gpu", N_("GPU Packets")},
                               N_("GPU packets"),
                               {"gpu_packets", N_("GPU packets")},
                               sts_gpu_packet_fields,
                               "engine,process",
                               STS_ELEMENT_GPU_PACKET,
                               STS_LACK_GPU_PACKETS,
                               .facets = STS_PROGRAM_BIT},
    [STS_ITEMS_SAMPLES] = {{"samples", N_("Samples")},
                           N_("CPU samples"),
                           {"samples", N_("Samples")},
                           sts_sample_fields,
                           "thread,function",
                           STS_ELEMENT_SAMPLE,
                           STS_LACK_SAMPLES,
                           .facets = STS_FACET_BIT(STS_FACET_CORE) | STS_FACET_BIT(STS_FACET_FUNCTION)},
    [STS_ITEMS_TASKS] = {{"tasks", N_("Tasks")},
                         N_("Turns of event loops, requests and pools’ jobs"),
                         {"tasks", N_("Tasks")},
                         sts_task_fields,
                         "loop,function",
                         STS_ELEMENT_TASK,
                         STS_LACK_TASKS,
                         STS_ABOUT_TASKS},
    [STS_ITEMS_THREADS] = {{"threads", N_("Threads")},
                           N_("Threads, with their execution and stalled time"),
                           {"threads", N_("Threads")},
                           sts_thread_fields,
                           .element = STS_ELEMENT_THREAD},
};

const StsTerm *sts_item_types_get_terms(void) {
  static StsTerm terms[STS_N_ITEM_TYPES + 1];
  static gsize once;

  if (g_once_init_enter(&once)) {
    for (StsItemType type = 0; type < STS_N_ITEM_TYPES; type++)
      terms[type] = sts_item_types[type].term;
    g_once_init_leave(&once, TRUE);
  }
  return terms;
}

const StsField *sts_fields_find_dimension(StsItemType type, const char *name) {
  for (const StsField *field = sts_item_types[type].fields; field->get; field++)
    if (g_strcmp0(field->dimension.name, name) == 0)
      return field;
  return NULL;
}
