#include "sts-etl-stacks.h"

enum { MAX_PIECES = 16, STACK_HEADER_SIZE = 16 };

typedef struct {
  const StsEtlRecord *frames; /* a stack or a definition; NULL for a key that is never defined */
  StsTime owner_time, time;
  guint32 earlier;      /* of the same owner */
  guint32 next_of_key;  /* that waits for the same definition */
  guint32 next_of_user; /* of the same thread, where both were put off until it left the kernel */
} Piece;

struct _StsEtlStacks {
  StsEtlLog *log;
  StsEtlTasks *tasks;
  StsEtlCode *code;
  GArray *pieces;
  StsIdMap of_owner, of_key;      /* the last piece of each */
  StsIdMap definitions;           /* key → the position of its last one */
  StsIdMap first_late, last_late; /* tid → its pieces that came after their owners */
  GArray *frames;
};

StsEtlStacks *sts_etl_stacks_new(StsEtlLog *log, StsEtlTasks *tasks, StsEtlCode *code) {
  StsEtlStacks *self = g_new(StsEtlStacks, 1);

  *self = (StsEtlStacks){log, tasks, code, g_array_new(FALSE, FALSE, sizeof(Piece)),
                         .frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId))};
  return self;
}

void sts_etl_stacks_free(StsEtlStacks *self) {
  g_array_unref(self->pieces);
  g_array_unref(self->frames);
  sts_id_map_clear(&self->of_owner);
  sts_id_map_clear(&self->of_key);
  sts_id_map_clear(&self->definitions);
  sts_id_map_clear(&self->first_late);
  sts_id_map_clear(&self->last_late);
  g_free(self);
}

static Piece *piece_at(const StsEtlStacks *self, guint32 number) {
  return &g_array_index(self->pieces, Piece, number);
}

/* Every core's idle thread has the id 0. */
static guint64 owner_key(StsTime time, gint32 tid, guint16 core) {
  return sts_etl_key(time, tid != 0 ? (guint64)tid : sts_id_pair(1, core));
}

static StsBinary addresses_of(const StsEtlRecord *frames) {
  return sts_binary_from(sts_etl_payload(frames),
                         frames->kind == STS_ETL_STACK ? STACK_HEADER_SIZE : frames->pointer_size);
}

static gboolean is_in_kernel(const StsEtlRecord *record, guint64 address) {
  return address >> (record->pointer_size == 8 ? 63 : 31) != 0;
}

static gboolean begins_in_kernel(const StsEtlRecord *frames) {
  StsBinary addresses = addresses_of(frames);

  return is_in_kernel(frames, sts_etl_take_pointer(&addresses, frames));
}

static gboolean ends_in_kernel(const StsEtlRecord *frames) {
  StsBinary addresses = addresses_of(frames);

  addresses.at = addresses.end - MIN(frames->pointer_size, sts_binary_left(&addresses));
  return is_in_kernel(frames, sts_etl_take_pointer(&addresses, frames));
}

/* A key is used again after its definition, so each reference means the first that is not before it. */
static void refer(StsEtlStacks *self, guint32 number, guint64 key) {
  Piece *piece = piece_at(self, number);
  guint32 position = sts_id_map_get(&self->definitions, key);

  if (position != STS_NO_ID && sts_etl_log_get(self->log, position)->time == piece->time) {
    piece->frames = sts_etl_log_get(self->log, position);
    return;
  }
  piece->next_of_key = sts_id_map_get(&self->of_key, key);
  sts_id_map_set(&self->of_key, key, number);
}

static void define(StsEtlStacks *self, const StsEtlRecord *record) {
  StsBinary payload = sts_etl_payload(record);
  guint64 key = sts_etl_take_pointer(&payload, record);

  if (!sts_etl_log_check(self->log, &payload))
    return;
  for (guint32 number = sts_id_map_get(&self->of_key, key); number != STS_NO_ID;
       number = piece_at(self, number)->next_of_key)
    piece_at(self, number)->frames = record;
  sts_id_map_set(&self->of_key, key, STS_NO_ID);
  sts_id_map_set(&self->definitions, key, self->log->position);
}

static void list_as_late(StsEtlStacks *self, guint32 number, gint32 tid) {
  guint32 last = sts_id_map_get(&self->last_late, tid);

  if (last == STS_NO_ID)
    sts_id_map_set(&self->first_late, tid, number);
  else
    piece_at(self, last)->next_of_user = number;
  sts_id_map_set(&self->last_late, tid, number);
}

void sts_etl_stacks_survey(StsEtlStacks *self, const StsEtlRecord *record) {
  if (record->kind == STS_ETL_STACK_DEFINITION) {
    define(self, record);
    return;
  }
  StsBinary payload = sts_etl_payload(record);
  StsTime owner_time =
      sts_etl_file_time(sts_etl_log_file(self->log, record->file), sts_binary_number(&payload, 8));
  gint32 pid = (gint32)sts_binary_number(&payload, 4), tid = (gint32)sts_binary_number(&payload, 4);
  guint64 first = sts_etl_take_pointer(&payload, record), owner = owner_key(owner_time, tid, record->core);
  guint32 number = self->pieces->len;

  if (record->size == STACK_HEADER_SIZE || !sts_etl_log_check(self->log, &payload))
    return;
  Piece piece = {record->kind == STS_ETL_STACK ? record : NULL, owner_time, record->time,
                 sts_id_map_get(&self->of_owner, owner),        STS_NO_ID,  STS_NO_ID};
  g_array_append_val(self->pieces, piece);
  sts_id_map_set(&self->of_owner, owner, number);
  sts_etl_tasks_mention(self->tasks, tid, pid);
  if (!piece.frames)
    refer(self, number, first);
  if (tid > 0 && (!piece.frames || !is_in_kernel(record, first)))
    list_as_late(self, number, tid);
}

/* A thread's own frames are walked once, when it leaves the kernel, however many events it had in there. */
static const StsEtlRecord *find_late_frames(StsEtlStacks *self, StsTime time, gint32 tid) {
  guint32 number = sts_id_map_get(&self->first_late, tid);

  for (; number != STS_NO_ID; number = piece_at(self, number)->next_of_user) {
    const Piece *piece = piece_at(self, number);
    if (piece->time >= time && (!piece->frames || !begins_in_kernel(piece->frames)))
      break;
  }
  sts_id_map_set(&self->first_late, tid, number);
  return number != STS_NO_ID && piece_at(self, number)->owner_time < time ? piece_at(self, number)->frames
                                                                          : NULL;
}

static guint32 process_of(const StsEtlStacks *self, gint32 tid) {
  const StsEtlThread *thread = tid > 0 ? sts_etl_tasks_find(self->tasks, tid) : NULL;

  return thread ? thread->process : STS_NO_ID;
}

static void add_frames(StsEtlStacks *self, const StsEtlRecord *frames, guint32 process, StsTime time) {
  StsBinary addresses = addresses_of(frames);
  guint first = self->frames->len;
  /* One too many tells the importer that the stack was cut. */
  guint end = MIN(first + sts_binary_left(&addresses) / frames->pointer_size, STS_MAX_STACK_DEPTH + 1);

  g_array_set_size(self->frames, end);
  for (guint i = first; i < end; i++)
    g_array_index(self->frames, StsFrameId, i) =
        sts_etl_code_find_frame(self->code, process, sts_etl_take_pointer(&addresses, frames), time, i > 0);
}

StsStackId sts_etl_stacks_find(StsEtlStacks *self, const StsEtlRecord *owner, gint32 tid) {
  const StsEtlRecord *pieces[MAX_PIECES]; /* the latest first */
  guint n_pieces = 0, n_seen = 0;
  guint32 number = sts_id_map_get(&self->of_owner, owner_key(owner->time, tid, owner->core));

  for (; number != STS_NO_ID && n_seen < MAX_PIECES; number = piece_at(self, number)->earlier, n_seen++)
    if (piece_at(self, number)->frames)
      pieces[n_pieces++] = piece_at(self, number)->frames;
  self->log->damage->counts[STS_DAMAGE_UNDEFINED_STACKS] += n_pieces < n_seen;
  if (n_pieces == 0)
    return STS_NO_STACK;

  guint32 process = process_of(self, tid);
  gboolean has_own_frames = FALSE;
  for (int in_kernel = TRUE; in_kernel >= FALSE; in_kernel--) {
    for (guint i = n_pieces; i-- > 0;) {
      if (begins_in_kernel(pieces[i]) != in_kernel)
        continue;
      add_frames(self, pieces[i], process, owner->time);
      has_own_frames |= !ends_in_kernel(pieces[i]);
    }
  }
  const StsEtlRecord *late = has_own_frames || tid <= 0 ? NULL : find_late_frames(self, owner->time, tid);
  if (late)
    add_frames(self, late, process, owner->time);
  return sts_importer_take_stack(self->log->importer, self->frames);
}

StsStackId sts_etl_stacks_of_address(StsEtlStacks *self, const StsEtlRecord *owner, gint32 tid,
                                     guint64 address) {
  StsFrameId frame = sts_etl_code_find_frame(self->code, process_of(self, tid), address, owner->time, FALSE);

  return sts_stacks_add(&self->log->capture->stacks, STS_NO_STACK, &frame, 1);
}
