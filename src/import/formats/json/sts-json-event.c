#include "sts-json-event.h"

#include <glib/gi18n.h>

#include "sts-json-number.h"

typedef enum {
  KEY_OTHER,
  KEY_PHASE,
  KEY_NAME,
  KEY_CATEGORY,
  KEY_PID,
  KEY_TID,
  KEY_TIME,
  KEY_DURATION,
  KEY_THREAD_TIME,
  KEY_THREAD_DURATION,
  KEY_ARGUMENTS,
  KEY_ID,
  KEY_ID2,
  KEY_SCOPE,
  KEY_BINDING_POINT,
  KEY_BIND_ID,
  KEY_FLOW_IN,
  KEY_FLOW_OUT,
  KEY_STACK_FRAME,
  KEY_STACK,
} Key;

typedef enum { ID_PLAIN, ID_LOCAL, ID_GLOBAL } IdKind;

typedef struct {
  StsTraceEvent event;
  gboolean has_keys, has_time, has_bad_duration, has_bind_id, has_stack;
  StsStringId category, scope, frame_id;
  guint64 bind_id;
  IdKind id_kind;
  StsFlowRole flow_role;
} Fields;

/* PyTorch's, in both of their spellings. */
static const char *const gpu_category_names[] = {"kernel", "gpu_memcpy", "gpu_memset",
                                                 "Kernel", "Memcpy",     "Memset"};

struct _StsJsonEvent {
  StsImporter *importer;
  StsCapture *capture;
  StsSliceTracker *slices;
  StsJsonSamples *samples;
  StsStringId category_name, async_name, value_name, gpu_categories[G_N_ELEMENTS(gpu_category_names)];
  StsIdMap joined_names;
  StsLastString last_category, last_flow_category, last_flow_name;

  Fields fields, blank_fields;
  StsJsonArguments arguments;
  GString *id;
  GArray *stack; /* the names in "stack", outermost first */
  Key key;
  gsize depth; /* 0 among the event's own keys */

  gulong n_incomplete;
  guint64 n_unshown[G_MAXINT8]; /* by phase */
};

StsJsonEvent *sts_json_event_new(StsImporter *importer, StsJsonSamples *samples) {
  StsJsonEvent *self = g_new0(StsJsonEvent, 1);
  StsStrings *strings = sts_importer_get_capture(importer)->strings;

  self->importer = importer;
  self->capture = sts_importer_get_capture(importer);
  self->slices = sts_importer_get_slices(importer);
  self->samples = samples;
  self->stack = g_array_new(FALSE, FALSE, sizeof(StsStringId));
  self->category_name = sts_strings_add(strings, "category");
  self->async_name = sts_strings_add(strings, "async");
  self->value_name = sts_strings_add(strings, "value");
  for (gsize i = 0; i < G_N_ELEMENTS(gpu_category_names); i++)
    self->gpu_categories[i] = sts_strings_add(strings, gpu_category_names[i]);
  self->blank_fields.event = STS_TRACE_EVENT_INIT;
  self->blank_fields.event.actor = (StsActor){STS_GIVEN_TEXT, STS_GIVEN_TEXT};
  self->id = g_string_new(NULL);
  sts_json_arguments_init(&self->arguments, strings);
  return self;
}

void sts_json_event_free(StsJsonEvent *self) {
  sts_id_map_clear(&self->joined_names);
  sts_json_arguments_clear(&self->arguments);
  g_array_unref(self->stack);
  g_string_free(self->id, TRUE);
  g_free(self);
}

void sts_json_event_start(StsJsonEvent *self) {
  self->fields = self->blank_fields;
  self->depth = self->id->len = 0;
  sts_json_arguments_reset(&self->arguments);
}

static Key find_key(StsText key) {
#define MATCH(word, result) \
  if (sts_text_is(key, word)) \
  return result
  MATCH("ph", KEY_PHASE);
  MATCH("ts", KEY_TIME);
  MATCH("pid", KEY_PID);
  MATCH("tid", KEY_TID);
  MATCH("cat", KEY_CATEGORY);
  MATCH("dur", KEY_DURATION);
  MATCH("name", KEY_NAME);
  MATCH("args", KEY_ARGUMENTS);
  MATCH("tts", KEY_THREAD_TIME);
  MATCH("tdur", KEY_THREAD_DURATION);
  MATCH("id", KEY_ID);
  MATCH("id2", KEY_ID2);
  MATCH("scope", KEY_SCOPE);
  MATCH("bp", KEY_BINDING_POINT);
  MATCH("bind_id", KEY_BIND_ID);
  MATCH("flow_in", KEY_FLOW_IN);
  MATCH("flow_out", KEY_FLOW_OUT);
  MATCH("sf", KEY_STACK_FRAME);
  MATCH("stack", KEY_STACK);
#undef MATCH
  return KEY_OTHER;
}

void sts_json_event_add_key(StsJsonEvent *self, StsText key) {
  if (self->depth == 0) {
    self->key = find_key(key);
    self->fields.has_keys = TRUE;
  } else if (self->key == KEY_ARGUMENTS) {
    sts_json_arguments_add_key(&self->arguments, key);
  } else if (self->key == KEY_ID2) {
    self->fields.id_kind = sts_text_is(key, "global") ? ID_GLOBAL : ID_LOCAL;
  }
}

/* An id that went through a table of floating-point numbers comes back as "7.0". */
static inline StsText without_point(StsText text) {
  return sts_text_ends_with(text, ".0") ? (StsText){text.at, text.end - 2} : text;
}

static inline StsGivenId parse_given_id(StsJsonEvent *self, StsText text) {
  gint64 number;

  if (sts_json_parse_integer(without_point(text), &number) && number >= 0 && number <= G_MAXINT32)
    return number;
  return STS_GIVEN_TEXT | sts_text_intern(text, self->capture->strings);
}

/* Ids seldom repeat, so the usual numeric ones are kept out of the string pool. */
static guint64 parse_link_id(StsJsonEvent *self, StsText text) {
  StsText rest = without_point(text);
  guint64 number = 0;

  if ((sts_text_starts_with(text, "0x") ? sts_scan_hex(&rest, &number) : sts_scan_unsigned(&rest, &number)) &&
      sts_text_is_empty(rest))
    return number;
  return sts_id_pair(0x9e3779b9, sts_text_intern(text, self->capture->strings));
}

static inline StsStringId intern_again(StsJsonEvent *self, StsLastString *last, StsText text) {
  return sts_strings_add_again(self->capture->strings, last, text.at, sts_text_length(text));
}

static gboolean may_be_sample(const StsJsonEvent *self) {
  return self->fields.event.phase == '\0' || self->fields.event.phase == 'P';
}

static void add_to_stack(StsJsonEvent *self, StsText function) {
  if (!self->fields.has_stack)
    g_array_set_size(self->stack, 0);
  self->fields.has_stack = TRUE;
  g_array_append_vals(self->stack, &(StsStringId){sts_text_intern(function, self->capture->strings)}, 1);
}

/* The category of an E event means nothing, and need not be looked up. */
static void set_field(StsJsonEvent *self, StsText text) {
  Fields *fields = &self->fields;
  StsTraceEvent *event = &fields->event;

  switch (self->key) {
  case KEY_PHASE:
    event->phase = (char)(sts_text_length(text) == 1 && g_ascii_isgraph(*text.at) ? *text.at : '?');
    break;
  case KEY_NAME:
    event->name = sts_phase_is_flow(event->phase) ? intern_again(self, &self->last_flow_name, text)
                                                  : sts_text_intern(text, self->capture->strings);
    break;
  case KEY_CATEGORY:
    fields->category =
        event->phase == 'E'
            ? STS_NO_STRING
            : intern_again(self,
                           sts_phase_is_flow(event->phase) ? &self->last_flow_category : &self->last_category,
                           text);
    break;
  case KEY_SCOPE:
    fields->scope = sts_text_intern(text, self->capture->strings);
    break;
  case KEY_PID:
    event->actor.pid = parse_given_id(self, text);
    break;
  case KEY_TID:
    event->actor.tid = parse_given_id(self, text);
    break;
  case KEY_TIME:
    fields->has_time = sts_json_parse_time(text, &event->time);
    break;
  case KEY_DURATION:
    fields->has_bad_duration = !sts_json_parse_time(text, &event->duration);
    break;
  case KEY_THREAD_TIME:
    sts_json_parse_time(text, &event->thread_time);
    break;
  case KEY_THREAD_DURATION:
    sts_json_parse_time(text, &event->thread_duration);
    break;
  case KEY_ID:
  case KEY_ID2:
    g_string_append_len(g_string_truncate(self->id, 0), text.at, (gssize)sts_text_length(text));
    break;
  case KEY_BINDING_POINT:
    event->binds_to_enclosing = sts_text_is(text, "e");
    break;
  case KEY_BIND_ID:
    fields->bind_id = parse_link_id(self, text);
    fields->has_bind_id = TRUE;
    break;
  case KEY_FLOW_IN:
  case KEY_FLOW_OUT:
    if (sts_text_is(text, "true") || sts_text_is(text, "1"))
      fields->flow_role |= self->key == KEY_FLOW_IN ? STS_FLOW_ARRIVES : STS_FLOW_LEAVES;
    break;
  case KEY_STACK_FRAME:
    if (may_be_sample(self))
      fields->frame_id = sts_text_intern(text, self->capture->strings);
    break;
  case KEY_OTHER:
  case KEY_ARGUMENTS:
  case KEY_STACK:
    break;
  }
}

void sts_json_event_add_value(StsJsonEvent *self, StsText text, gboolean is_string) {
  if (self->key == KEY_ARGUMENTS)
    sts_json_arguments_add_value(&self->arguments, text, is_string);
  else if ((self->depth == 0 || self->key == KEY_ID2) && (is_string || !sts_text_is(text, "null")))
    set_field(self, text);
  else if (self->key == KEY_STACK && self->depth == 1 && may_be_sample(self))
    add_to_stack(self, text);
}

void sts_json_event_open(StsJsonEvent *self, char bracket) {
  self->depth++;
  if (self->key == KEY_ARGUMENTS)
    sts_json_arguments_open(&self->arguments, bracket);
}

static StsText get_id(const StsJsonEvent *self) {
  return (StsText){self->id->str, self->id->str + self->id->len};
}

static void add_metadata(StsJsonEvent *self) {
  const StsTraceEvent *event = &self->fields.event;
  const StsJsonArguments *arguments = &self->arguments;
  const char *kind = sts_capture_string(self->capture, event->name);
  guint32 row = sts_json_arguments_find(arguments, "name");

  if (row == STS_NO_ROW)
    return;
  StsStringId name = sts_json_arguments_get_text(arguments, row);
  if (g_str_equal(kind, "thread_name"))
    sts_slice_tracker_name_thread(self->slices, event->actor, name);
  else if (g_str_equal(kind, "process_name"))
    sts_slice_tracker_name_process(self->slices, event->actor.pid, name);
}

static StsStringId join_names(StsJsonEvent *self, StsStringId first, StsStringId second) {
  if (first == STS_NO_STRING || second == STS_NO_STRING || first == second)
    return MAX(first, second);
  StsStringId joined = sts_id_map_get(&self->joined_names, sts_id_pair(first, second));

  if (joined == STS_NO_ID) {
    g_autofree char *text = g_strdup_printf("%.500s %.500s", sts_capture_string(self->capture, first),
                                            sts_capture_string(self->capture, second));
    joined = sts_strings_add(self->capture->strings, text);
    sts_id_map_set(&self->joined_names, sts_id_pair(first, second), joined);
  }
  return joined;
}

/* Each argument is a counter of its own. */
static void add_counters(StsJsonEvent *self) {
  StsTraceEvent *event = &self->fields.event;
  const StsJsonArguments *arguments = &self->arguments;
  StsStringId name = join_names(self, event->name, sts_text_intern(get_id(self), self->capture->strings));
  gboolean whole = arguments->table.n_rows > 0;

  if (event->actor.tid == STS_GIVEN_TEXT)
    event->actor.tid = event->actor.pid;
  for (guint32 row = 0; row < arguments->table.n_rows; row++) {
    StsStringId part = arguments->name[row];
    event->series = part == self->value_name && name != STS_NO_STRING ? name : join_names(self, name, part);
    if (sts_json_arguments_get_number(arguments, row, &event->value))
      sts_slice_tracker_add(self->slices, event);
    else
      whole = FALSE;
  }
  self->n_incomplete += !whole;
}

static void identify(StsJsonEvent *self) {
  Fields *fields = &self->fields;

  fields->event.has_plain_id = fields->id_kind == ID_PLAIN;
  fields->event.id.number = parse_link_id(self, get_id(self));
  fields->event.id.scope =
      sts_slice_tracker_get_scope(self->slices, fields->category, fields->scope,
                                  fields->id_kind == ID_LOCAL ? fields->event.actor.pid : G_MAXUINT32);
}

static void pack_arguments(StsJsonEvent *self) {
  StsArguments *packed = &self->capture->arguments;
  Fields *fields = &self->fields;

  if (fields->category != STS_NO_STRING && !sts_phase_is_end(fields->event.phase))
    sts_arguments_add_text(packed, self->category_name, fields->category);
  sts_json_arguments_pack(&self->arguments, packed);
  fields->event.arguments = sts_arguments_end_list(packed);
}

static StsStackId make_stack(StsJsonEvent *self) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));

  for (guint i = self->fields.has_stack ? self->stack->len : 0; i > 0; i--) {
    StsFrame frame = {.function = g_array_index(self->stack, StsStringId, i - 1)};
    g_array_append_vals(frames, &(StsFrameId){sts_stacks_add_frame(&self->capture->stacks, &frame)}, 1);
  }
  return sts_importer_take_stack(self->importer, frames);
}

static void add_samples(StsJsonEvent *self) {
  Fields *fields = &self->fields;
  StsTraceEvent *event = &fields->event;
  const char *name = sts_capture_string(self->capture, event->name);

  event->id.number = parse_link_id(self, get_id(self));
  if (g_str_equal(name, "Profile"))
    sts_json_samples_begin_profile(self->samples, event);
  else if (g_str_equal(name, "ProfileChunk"))
    sts_json_samples_add_chunk(self->samples, event, &self->arguments);
  else if (fields->frame_id != STS_NO_STRING || fields->has_stack)
    sts_json_samples_add(self->samples, event->actor, event->time, fields->frame_id, make_stack(self));
  else
    self->n_unshown['P']++;
}

static void add_timed(StsJsonEvent *self) {
  Fields *fields = &self->fields;
  StsTraceEvent *event = &fields->event;

  if (sts_phase_is_flow(event->phase)) {
    identify(self);
  } else {
    pack_arguments(self);
    if (sts_phase_is_async(event->phase)) {
      identify(self);
      event->series = fields->category != STS_NO_STRING ? fields->category : self->async_name;
    }
  }
  for (gsize i = 0; i < G_N_ELEMENTS(self->gpu_categories) && event->phase == 'X'; i++)
    event->on_gpu |= fields->category == self->gpu_categories[i];
  event->on_gpu = event->on_gpu && sts_json_arguments_find(&self->arguments, "stream") != STS_NO_ROW;

  sts_slice_tracker_add(self->slices, event);
  if (fields->has_bind_id && fields->flow_role != 0)
    sts_slice_tracker_add_flow(self->slices, event, (StsLinkId){fields->bind_id, 0}, fields->flow_role);
}

static void finish(StsJsonEvent *self) {
  const Fields *fields = &self->fields;
  const StsTraceEvent *event = &fields->event;

  if (event->phase == 'M')
    add_metadata(self);
  else if (event->phase == '\0')
    self->n_incomplete += fields->has_keys; /* many programs write {} after their last comma */
  else if (!sts_phase_is_shown(event->phase) && event->phase != 'P')
    self->n_unshown[(guchar)event->phase]++;
  else if (!fields->has_time || fields->has_bad_duration ||
           event->time + event->duration >= STS_TRACE_TIME_LIMIT)
    self->n_incomplete++;
  else if (event->phase == 'C')
    add_counters(self);
  else if (event->phase == 'P')
    add_samples(self);
  else
    add_timed(self);
}

gboolean sts_json_event_close(StsJsonEvent *self, char bracket) {
  if (self->depth == 0) {
    finish(self);
    return TRUE;
  }
  self->depth--;
  if (self->key == KEY_ARGUMENTS)
    sts_json_arguments_close(&self->arguments, bracket);
  return FALSE;
}

void sts_json_event_report(StsJsonEvent *self) {
  if (self->n_incomplete > 0)
    sts_importer_warn(self->importer,
                      ngettext("%lu event has no usable phase, time or counter value, and was skipped.",
                               "%lu events have no usable phase, time or counter value, and were skipped.",
                               self->n_incomplete),
                      self->n_incomplete);
  for (guint phase = 0; phase < G_N_ELEMENTS(self->n_unshown); phase++) {
    if (self->n_unshown[phase] == 0)
      continue;
    g_autofree char *kind = g_strdup_printf(_("phase %c"), (char)phase);
    sts_importer_pass_over(self->importer, kind, self->n_unshown[phase]);
  }
}
