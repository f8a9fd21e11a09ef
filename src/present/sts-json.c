#include "sts-json.h"

#include "sts-wait-labels.h"

void sts_json_init(StsJson *self, const StsCapture *capture, yajl_print_t write) {
  *self = (StsJson){yajl_gen_alloc(NULL), write, capture, g_string_new(NULL)};
  yajl_gen_config(self->generator, yajl_gen_print_callback, write, NULL);
}

void sts_json_clear(StsJson *self) {
  if (!self->generator)
    return;
  self->write(NULL, "\n", 1);
  yajl_gen_free(self->generator);
  g_string_free(self->scratch, TRUE);
}

static void put_string(StsJson *self, const char *text, gsize length) {
  yajl_gen_string(self->generator, (const unsigned char *)text, length);
}

static void put_key(StsJson *self, const char *key) {
  if (key)
    put_string(self, key, strlen(key));
}

void sts_json_open_object(StsJson *self, const char *key) {
  put_key(self, key);
  yajl_gen_map_open(self->generator);
}

void sts_json_close_object(StsJson *self) {
  yajl_gen_map_close(self->generator);
}

void sts_json_open_array(StsJson *self, const char *key) {
  put_key(self, key);
  yajl_gen_array_open(self->generator);
}

void sts_json_close_array(StsJson *self) {
  yajl_gen_array_close(self->generator);
}

static void put_stack(StsJson *self, StsStackId stack) {
  const StsStacks *stacks = &self->capture->stacks;

  sts_json_open_array(self, NULL);
  for (; stack != STS_NO_STACK; stack = stacks->parent[stack]) {
    const char *function = sts_capture_string(self->capture, sts_stacks_top(stacks, stack)->function);
    put_string(self, function, strlen(function));
  }
  sts_json_close_array(self);
}

static void put_text(StsJson *self, const char *key, const char *text) {
  put_key(self, key);
  if (*text)
    put_string(self, text, strlen(text));
  else
    yajl_gen_null(self->generator);
}

static void put_id(StsJson *self, const char *key, gint32 id) {
  put_key(self, key);
  if (id >= 0)
    yajl_gen_integer(self->generator, id);
  else
    yajl_gen_null(self->generator);
}

static void put_link(StsJson *self, const StsLink *link) {
  const StsCapture *capture = self->capture;
  const StsThread *thread = sts_capture_thread(capture, link->element.owner);
  g_autofree char *awaited = sts_name_awaited(capture, link);

  sts_json_open_object(self, NULL);
  put_id(self, "pid", thread->pid);
  put_text(self, "process",
           thread->process != STS_NO_PROCESS ? sts_capture_process(capture, thread->process)->name : "");
  put_id(self, "tid", thread->tid);
  put_text(self, "thread", thread->channel.name);
  put_text(self, "function", sts_capture_string(capture, link->function));
  put_key(self, "stack");
  put_stack(self, link->stack);
  if (link->is_running) {
    put_text(self, "wait", "");
  } else {
    sts_json_open_object(self, "wait");
    put_text(self, "kind", sts_wait_kinds[link->wait.kind].name);
    put_text(self, "name", awaited);
    put_key(self, "inferred");
    yajl_gen_bool(self->generator, link->is_inferred);
    sts_json_close_object(self);
  }
  sts_json_close_object(self);
}

void sts_json_put(StsJson *self, const char *key, StsValue value) {
  put_key(self, key);
  if (value.type == STS_VALUE_NULL) {
    yajl_gen_null(self->generator);
  } else if (value.type == STS_VALUE_STACK) {
    put_stack(self, value.number);
  } else if (value.type == STS_VALUE_CHAIN) {
    sts_json_open_array(self, NULL);
    for (guint i = 0; i < value.chain->n_links; i++)
      put_link(self, &value.chain->links[i]);
    sts_json_close_array(self);
  } else {
    sts_value_append_plain(self->capture, value, g_string_truncate(self->scratch, 0));
    if (sts_value_type_is_text(value.type))
      put_string(self, self->scratch->str, self->scratch->len);
    else /* a number or a boolean, as its text is */
      yajl_gen_number(self->generator, self->scratch->str, self->scratch->len);
  }
}

static void put_row(StsJson *self, const StsResultTable *table, guint32 row) {
  const char *group = ""; /* the name of a column in the inner object that is being written */
  gsize group_length = 0; /* with its dot */
  gboolean group_is_null = FALSE;

  sts_json_open_object(self, NULL);
  for (guint i = 0; i < table->columns->len; i++) {
    const char *name = sts_result_table_column(table, i)->name;
    if (!name)
      continue;
    const char *dot = strchr(name, '.');
    gsize length = dot ? dot + 1 - name : 0;

    if (length != group_length || strncmp(name, group, length) != 0) {
      if (group_length > 0 && !group_is_null)
        sts_json_close_object(self);
      group = name;
      group_length = length;
      group_is_null = name[length] == '\0' && sts_result_table_get(table, row, i).type == STS_VALUE_NULL;
      if (length > 0) {
        put_string(self, name, length - 1);
        (group_is_null ? yajl_gen_null : yajl_gen_map_open)(self->generator);
      }
    }
    if (!group_is_null && name[length] != '\0')
      sts_json_put(self, name + length, sts_result_table_get(table, row, i));
  }
  if (group_length > 0 && !group_is_null)
    sts_json_close_object(self);
  sts_json_close_object(self);
}

void sts_json_put_table(StsJson *self, const char *key, const StsResultTable *table) {
  sts_json_open_array(self, key);
  for (guint32 row = 0; row < table->n_rows; row++)
    put_row(self, table, row);
  sts_json_close_array(self);
}
