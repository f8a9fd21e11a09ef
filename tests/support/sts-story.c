#include "sts-story.h"

#include "sts-importer.h"
#include "sts-task-state.h"
#include "sts-wait-labels.h"

enum { FIRST_TID = 100, PRIORITY = 120 };

typedef struct {
  StsImporter *importer;
  StsCapture *capture;
  GPtrArray *names;
  StsTime time;
} Story;

static gint32 find_tid(Story *self, const char *name) {
  guint index;

  if (!g_ptr_array_find_with_equal_func(self->names, name, g_str_equal, &index)) {
    index = self->names->len;
    g_ptr_array_add(self->names, g_strdup(name));
  }
  return FIRST_TID + (gint32)index;
}

static StsEvent begin_event(Story *self, StsEventType type, const char *name) {
  g_autofree char *process = g_strndup(name, strcspn(name, "/"));
  gint32 pid = find_tid(self, process), tid = find_tid(self, name);

  return (StsEvent){self->time,
                    tid,
                    pid,
                    sts_strings_add(self->capture->strings, pid == tid ? name : strchr(name, '/') + 1),
                    .core = tid - FIRST_TID,
                    .type = type,
                    .context = STS_CONTEXT_THREAD};
}

static StsStackId add_stack(Story *self, const char *text) {
  g_auto(GStrv) names = g_strsplit(text, ">", -1);
  StsStacks *stacks = &self->capture->stacks;
  StsStackId stack = STS_NO_STACK;

  for (char **name = names; *name; name++) {
    gboolean is_libc = g_str_has_prefix(*name, "c:");
    StsFrame frame = {
        sts_strings_add(self->capture->strings, *name + 2 * is_libc),
        sts_strings_add(self->capture->strings, is_libc ? "/usr/lib/libc.so.6" : "/srv/program")};
    stack = sts_stacks_add(stacks, stack, &(StsFrameId){sts_stacks_add_frame(stacks, &frame)}, 1);
  }
  return stack;
}

static void switch_in(Story *self, const char *name) {
  StsEvent event = begin_event(self, STS_EVENT_SWITCH, name),
           first = begin_event(self, STS_EVENT_OTHER, name);

  event.context_switch = (StsSwitchEvent){0, event.tid, .to_name = event.name, PRIORITY, PRIORITY};
  event.tid = event.pid = 0;
  event.name = STS_NO_STRING;
  sts_importer_push(self->importer, &event);
  sts_importer_push(self->importer, &first);
}

static void switch_out(Story *self, const char *name, const char *state, StsStackId stack, guint64 futex) {
  StsEvent event = begin_event(self, STS_EVENT_SWITCH, name);

  event.stack = stack;
  event.context_switch = (StsSwitchEvent){event.tid, 0, .from_priority = PRIORITY, PRIORITY, .futex = futex};
  g_assert_true(sts_task_state_parse(state, 1, &event.context_switch.state));
  sts_importer_push(self->importer, &event);
}

static void begin_wait(Story *self, const char *name, char **words) {
  StsEvent event = begin_event(self, STS_EVENT_WAIT, name);
  guint64 futex = 0;

  event.wait = (StsWaitEvent){.tid = event.tid, .other_tid = STS_NO_TID};
  for (char **word = words + 1; *word; word++) {
    const char *value = *word + strcspn(*word, "=") + 1;
    if (g_str_has_prefix(*word, "futex="))
      futex = g_ascii_strtoull(value, NULL, 0);
    else if (g_str_has_prefix(*word, "key="))
      event.wait.key = g_ascii_strtoull(value, NULL, 0);
    else if (g_str_has_prefix(*word, "kind="))
      event.wait.kind = sts_terms_find(sts_wait_kinds, value);
    else if (g_str_has_prefix(*word, "name="))
      event.wait.name = sts_strings_add(self->capture->strings, value);
    else if (g_str_has_prefix(*word, "other="))
      event.wait.other_tid = find_tid(self, value);
    else
      event.wait.facts |= g_str_equal(*word, "asks")     ? STS_FACT_ASKS
                          : g_str_equal(*word, "serves") ? STS_FACT_SERVES
                                                         : STS_FACT_POLLS;
  }
  switch_out(self, name, event.wait.kind == STS_WAIT_QUOTA ? "R" : "S", add_stack(self, words[0]), futex);
  sts_importer_push(self->importer, &event);
}

static void wake(Story *self, const char *waker, const char *name) {
  gboolean is_timer = g_str_equal(waker, "timer"), is_interrupt = is_timer || g_str_equal(waker, "interrupt");
  StsEvent event = begin_event(self, STS_EVENT_WAKING, is_interrupt ? name : waker);

  event.task = (StsTaskEvent){find_tid(self, name), STS_NO_PID, .priority = PRIORITY};
  if (is_interrupt) {
    event.tid = event.pid = 0;
    event.context = STS_CONTEXT_INTERRUPT;
  }
  sts_importer_push(self->importer, &event);
  if (is_timer) {
    event.type = STS_EVENT_WAIT;
    event.wait =
        (StsWaitEvent){.tid = find_tid(self, name), .other_tid = STS_NO_TID, .facts = STS_FACT_TIMED_OUT};
    sts_importer_push(self->importer, &event);
  }
  switch_in(self, name);
}

static void tell_line(Story *self, char **words) {
  const char *name = words[1], *action = words[2];
  StsEvent event = STS_EVENT_INIT;

  self->time = STS_SECOND + (StsTime)(g_ascii_strtod(words[0], NULL) * STS_MILLISECOND + 0.5);
  event.time = self->time;
  if (g_str_equal(action, "starts")) {
    switch_in(self, name);
  } else if (g_str_equal(action, "waits")) {
    begin_wait(self, name, words + 3);
  } else if (g_str_equal(action, "wakes")) {
    wake(self, name, words[3]);
  } else if (g_str_equal(action, "exits")) {
    switch_out(self, name, "X", STS_NO_STACK, 0);
  } else if (g_str_equal(action, "forks")) {
    StsEvent child = begin_event(self, STS_EVENT_OTHER, words[3]);
    event = begin_event(self, STS_EVENT_FORK, name);
    event.task = (StsTaskEvent){child.tid, child.pid, child.name};
    sts_importer_push(self->importer, &event);
    switch_in(self, words[3]);
  } else {
    if (g_str_equal(action, "samples")) {
      event = begin_event(self, STS_EVENT_SAMPLE, name);
      event.stack = add_stack(self, words[3]);
    } else if (g_str_equal(action, "stands-still")) {
      event = begin_event(self, STS_EVENT_STANDSTILL, name);
      event.since = self->time - g_ascii_strtoll(words[3], NULL, 10) * STS_MILLISECOND;
    } else if (g_str_equal(action, "is-interrupted")) {
      event = begin_event(self, STS_EVENT_INTERRUPTED, name);
      event.interrupted.start = self->time - g_ascii_strtoll(words[3], NULL, 10) * STS_MILLISECOND;
    } else {
      g_assert_cmpstr(action, ==, "ends");
    }
    sts_importer_push(self->importer, &event);
  }
}

StsCapture *sts_story_load(const char *story) {
  g_autoptr(StsImporter) importer = sts_importer_new(1 << 16);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) lines = g_strsplit(story, "\n", -1);
  Story self = {importer, sts_importer_get_capture(importer), names};

  self.capture->format = "stallscope";
  sts_importer_set_target(importer, FIRST_TID);
  for (char **line = lines; *line && **line; line++) {
    g_auto(GStrv) words = g_strsplit(*line, " ", -1);
    tell_line(&self, words);
  }
  StsCapture *capture = sts_importer_finish(importer, &error);
  g_assert_no_error(error);
  g_assert_cmpstr(capture->warnings->len > 0 ? capture->warnings->pdata[0] : NULL, ==, NULL);
  return capture;
}

const char *sts_story_tell_chain(const StsCapture *capture, const StsLinks *chain) {
  static char text[1024];
  g_autoptr(GString) all = g_string_new(NULL);

  for (const StsLink *link = chain->links; link < chain->links + chain->n_links; link++) {
    g_autofree char *name = sts_name_awaited(capture, link);
    g_string_append_printf(all, "%s%s:%s:%s%s%s%s%s", link > chain->links ? " > " : "",
                           sts_capture_thread(capture, link->element.owner)->channel.name,
                           sts_capture_string(capture, link->function),
                           link->is_running ? "runs" : sts_wait_kinds[link->wait.kind].name, *name ? "(" : "",
                           name, *name ? ")" : "", link->is_inferred ? "?" : "");
  }
  g_strlcpy(text, all->str, sizeof text);
  return text;
}
