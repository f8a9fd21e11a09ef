#include "sts-workers.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

/* One thread tracks all events, and more than seven others cannot make it faster. */
enum { MAX_USEFUL_THREADS = 8, MAX_THREADS = 64 };

/* A block, and the events that it becomes, fit into a core's own cache. */
enum { MIN_BLOCK_SIZE = 16, BLOCK_SIZE = 1 << 18 };

/* These are pthreads' locks because ThreadSanitizer cannot see GLib's. */
struct _StsWorkers {
  pthread_mutex_t lock;
  pthread_cond_t job_queued, job_done;
  StsJob *first, *last;
  guint n_queued, n_idle;
  gboolean is_ending;

  /* The owner's alone. */
  pthread_t threads[MAX_THREADS];
  guint n_threads, max_threads;
};

static guint64 read_setting(const char *name, guint64 min, guint64 max, guint64 fallback) {
  const char *text = g_getenv(name);
  guint64 value;

  return text && g_ascii_string_to_unsigned(text, 10, min, G_MAXUINT64, &value, NULL) ? MIN(value, max)
                                                                                      : fallback;
}

static guint count_threads(int most) {
  cpu_set_t cores;
  int n_cores = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MAX_USEFUL_THREADS;

  return read_setting("STALLSCOPE_THREADS", 1, MAX_THREADS, MIN(n_cores, most));
}

guint sts_workers_count_threads(void) {
  return count_threads(MAX_USEFUL_THREADS);
}

guint sts_workers_count_query_threads(void) {
  return count_threads(MAX_THREADS);
}

gsize sts_workers_get_block_size(void) {
  return read_setting("STALLSCOPE_BLOCK_SIZE", MIN_BLOCK_SIZE, BLOCK_SIZE, BLOCK_SIZE);
}

void sts_workers_name_thread(const char *name) {
  pthread_setname_np(pthread_self(), name);
}

void sts_workers_give_way(void) {
  /* A tenth of a share: less would starve it beside other programs. */
  enum { NICENESS = 10 };

  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
}

StsWorkers *sts_workers_new(void) {
  StsWorkers *self = g_new0(StsWorkers, 1);

  pthread_mutex_init(&self->lock, NULL);
  pthread_cond_init(&self->job_queued, NULL);
  pthread_cond_init(&self->job_done, NULL);
  self->max_threads = sts_workers_count_threads() - 1;
  return self;
}

StsWorkers *sts_workers_new_for_query(void) {
  StsWorkers *self = sts_workers_new();

  self->max_threads = sts_workers_count_query_threads() - 1;
  return self;
}

void sts_workers_free(StsWorkers *self) {
  pthread_mutex_lock(&self->lock);
  self->is_ending = TRUE;
  pthread_mutex_unlock(&self->lock);
  pthread_cond_broadcast(&self->job_queued);
  for (guint i = 0; i < self->n_threads; i++)
    pthread_join(self->threads[i], NULL);
  pthread_cond_destroy(&self->job_done);
  pthread_cond_destroy(&self->job_queued);
  pthread_mutex_destroy(&self->lock);
  g_free(self);
}

/* Called with the lock held. */
static void run_first(StsWorkers *self) {
  StsJob *job = self->first;

  self->first = job->next;
  self->n_queued--;
  pthread_mutex_unlock(&self->lock);
  job->run(job);
  pthread_mutex_lock(&self->lock);
  job->is_pending = FALSE;
}

static void *work(void *data) {
  StsWorkers *self = data;

  sts_workers_name_thread("sts-worker");
  pthread_mutex_lock(&self->lock);
  while (!self->is_ending) {
    if (self->first) {
      run_first(self);
      pthread_cond_signal(&self->job_done);
    } else {
      self->n_idle++;
      pthread_cond_wait(&self->job_queued, &self->lock);
      self->n_idle--;
    }
  }
  pthread_mutex_unlock(&self->lock);
  return NULL;
}

/* The kernel often queues a new thread behind its busy creator, and takes longer than a whole query to move
 * it to an idle core. It stays where it is sent, though it may then run anywhere again. */
static void send_to_other_core(pthread_t thread) {
  cpu_set_t allowed, others;

  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

static void start_thread(StsWorkers *self) {
  if (pthread_create(&self->threads[self->n_threads], NULL, work, self) == 0)
    send_to_other_core(self->threads[self->n_threads++]);
  else
    self->max_threads = self->n_threads;
}

void sts_workers_submit(StsWorkers *self, StsJob *job) {
  pthread_mutex_lock(&self->lock);
  job->next = NULL;
  job->is_pending = TRUE;
  *(self->first ? &self->last->next : &self->first) = job;
  self->last = job;
  gboolean lacks_thread = ++self->n_queued > self->n_idle;
  pthread_mutex_unlock(&self->lock);

  pthread_cond_signal(&self->job_queued);
  if (lacks_thread && self->n_threads < self->max_threads)
    start_thread(self);
}

void sts_workers_wait(StsWorkers *self, StsJob *job) {
  pthread_mutex_lock(&self->lock);
  while (job->is_pending) {
    if (self->first)
      run_first(self);
    else
      pthread_cond_wait(&self->job_done, &self->lock);
  }
  pthread_mutex_unlock(&self->lock);
}
