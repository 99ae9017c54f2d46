/* Reads fields of the event, which hookcell has checked to be one JSON object. Nothing is freed: a call is short. */
#pragma once

/* All of stdin. */
const char *event_read(void);

/* The value of a key that is written without escapes. NULL if `object` is NULL, is no object or lacks the key. */
const char *json_member(const char *object, const char *key);

/* A string value as UTF-8, with a space for each NUL. NULL if `value` is NULL or is no string. */
const char *json_text(const char *value);
