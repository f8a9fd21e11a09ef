/* A load fills much fresh memory, and with small pages the kernel's faults are a fifth of its work. */
#pragma once

#include <glib.h>

/* For a program that ends soon after its load: from now on the main thread's heap keeps what is freed, and
 * takes huge pages for as long as the kernel has them at hand. Call it before other threads start. */
void sts_huge_pages_enable(void);

/* A page that has been touched stays small, so those after each new allocation are fetched ahead. */
void sts_huge_pages_follow(gconstpointer allocation, gsize size);
