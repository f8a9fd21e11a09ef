#include "sts-channel.h"

#include <glib/gi18n.h>

const StsTerm sts_channel_kinds[] = {
    [STS_CHANNEL_THREAD] = {"thread", N_("Thread")},
    [STS_CHANNEL_CORE] = {"core", N_("Core")},
    [STS_CHANNEL_DISK_READ] = {"disk-read", N_("Disk reads")},
    [STS_CHANNEL_DISK_WRITE] = {"disk-write", N_("Disk writes")},
    [STS_CHANNEL_MARKER] = {"marker", N_("Markers")},
    [STS_CHANNEL_GPU] = {"gpu", N_("GPU engine")},
    {0},
};

G_DEFINE_ABSTRACT_TYPE(StsChannel, sts_channel, G_TYPE_OBJECT)

static void sts_channel_class_init(StsChannelClass *klass) {
}

static void sts_channel_init(StsChannel *self) {
  self->name = "";
}
