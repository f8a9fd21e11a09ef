#include "sts-unread-packets.h"

/* The fields of TracePacket that go with another, or are read before the events. */
static const guint8 read_fields[] = {STS_PACKET_PROCESS_TREE,        STS_PACKET_CLOCK_SNAPSHOT,
                                     STS_PACKET_INTERNED_DATA,       STS_PACKET_TRACE_STATS,
                                     STS_PACKET_PROCESS_DESCRIPTOR,  STS_PACKET_THREAD_DESCRIPTOR,
                                     STS_PACKET_SYSTEM_INFO,         STS_PACKET_DEFAULTS,
                                     STS_PACKET_TRACK_DESCRIPTOR,    STS_PACKET_MODULE_SYMBOLS,
                                     STS_PACKET_GENERIC_PROCESS_TREE};

/* Those that tell of the recording or the machine: configuration, statistics, triggers, ids and the like. */
static const guint8 describing_fields[] = {33, 34,  36,  46,  47,  48,  51,  67,  69,  70,  72,  78, 89,
                                           90, 107, 109, 113, 123, 124, 126, 127, 128, 130, 134, 138};

static const char *const field_names[] = {[4] = "inode_file_map",
                                          [7] = "sys_stats",
                                          [9] = "process_stats",
                                          [37] = "profile_packet",
                                          [38] = "battery",
                                          [39] = "android_log",
                                          [40] = "power_rails",
                                          [49] = "perfetto_metatrace",
                                          [52] = "gpu_counter_event",
                                          [53] = "gpu_render_stage_event",
                                          [55] = "profiled_frame_symbols",
                                          [56] = "heap_graph",
                                          [57] = "graphics_frame_event",
                                          [62] = "vulkan_memory_event",
                                          [63] = "gpu_log",
                                          [64] = "deobfuscation_mapping",
                                          [65] = "vulkan_api_event",
                                          [68] = "smaps_packet",
                                          [71] = "gpu_mem_total_event",
                                          [73] = "memory_tracker_snapshot",
                                          [74] = "streaming_allocation",
                                          [75] = "streaming_free",
                                          [76] = "frame_timeline_event",
                                          [77] = "android_energy_estimation_breakdown",
                                          [80] = "android_camera_frame_event",
                                          [81] = "android_camera_session_stats",
                                          [82] = "translation_table",
                                          [83] = "android_game_intervention_list",
                                          [84] = "statsd_atom",
                                          [86] = "android_system_property",
                                          [88] = "network_packet",
                                          [91] = "entity_state_residency",
                                          [92] = "network_packet_bundle",
                                          [93] = "surfaceflinger_layers_snapshot",
                                          [94] = "surfaceflinger_transactions",
                                          [95] = "etw_events",
                                          [96] = "shell_transition",
                                          [97] = "shell_handler_mappings",
                                          [99] = "v8_js_code",
                                          [100] = "v8_internal_code",
                                          [101] = "v8_wasm_code",
                                          [102] = "v8_reg_exp_code",
                                          [103] = "v8_code_move",
                                          [104] = "protolog_message",
                                          [105] = "protolog_viewer_config",
                                          [106] = "android_input_event",
                                          [110] = "pixel_modem_events",
                                          [111] = "pixel_modem_token_database",
                                          [112] = "winscope_extensions",
                                          [114] = "bluetooth_trace_event",
                                          [115] = "kernel_wakelock_data",
                                          [116] = "app_wakelock_bundle",
                                          [118] = "generic_kernel_cpu_freq_event",
                                          [119] = "cpu_per_uid_data",
                                          [121] = "evdev_event",
                                          [125] = "protovms",
                                          [129] = "generic_gpu_frequency_event",
                                          [131] = "art_process_metadata",
                                          [132] = "journald_event",
                                          [135] = "stack_sample",
                                          [139] = "source_file",
                                          [140] = "module_disassembly"};

static gboolean holds_events(guint32 field) {
  return field > G_MAXUINT8 || (!memchr(read_fields, (int)field, sizeof read_fields) &&
                                !memchr(describing_fields, (int)field, sizeof describing_fields));
}

void sts_pass_over_packet(StsImporter *importer, const StsMessage *packet) {
  StsText rest = packet->whole;
  StsWireField field;

  while (sts_wire_scan_field(&rest, &field)) {
    if (!field.value.bytes || !holds_events(field.id))
      continue;
    const char *name = field.id < G_N_ELEMENTS(field_names) ? field_names[field.id] : NULL;
    g_autofree char *number = name ? NULL : g_strdup_printf("TracePacket.%u", field.id);
    sts_importer_pass_over(importer, name ? name : number, 1);
    return;
  }
}
