/* Reads a block of JSON ahead, on any thread, on the guess that the first object to follow another in it is
 * an event in the list. The reader knows whether that is so once it has come that far itself. */
#pragma once

#include "sts-scan.h"

typedef enum {
  STS_JSON_KEY,
  STS_JSON_STRING,
  STS_JSON_LITERAL,   /* a number, true, false or null */
  STS_JSON_UNESCAPED, /* a string that had escapes */
  STS_JSON_OPEN,      /* the text is the bracket */
  STS_JSON_CLOSE,
} StsJsonTokenKind;

typedef struct {
  const char *text;
  guint32 length;
  StsJsonTokenKind kind;
} StsJsonToken;

typedef struct {
  /* From after a closing brace to after a later one, with only whole objects between. Can be empty. */
  StsText covered;
  StsJsonToken *tokens;
  gsize n_tokens;

  gboolean is_bare;
  gsize capacity;
  GStringChunk *unescaped;
} StsJsonTokens;

/* The objects are separated by commas, or if @is_bare, by space. */
StsJsonTokens *sts_json_tokens_new(gboolean is_bare);
void sts_json_tokens_free(StsJsonTokens *self);

/* The tokens borrow from @block. */
void sts_json_tokens_read(StsJsonTokens *self, StsText block);
