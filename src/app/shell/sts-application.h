#pragma once

#include <adwaita.h>

#define STS_TYPE_APPLICATION (sts_application_get_type())
G_DECLARE_FINAL_TYPE(StsApplication, sts_application, STS, APPLICATION, AdwApplication)

StsApplication *sts_application_new(void);
