#include "event.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *resize(char *buffer, size_t size) {
    buffer = realloc(buffer, size);
    if (!buffer) abort();
    return buffer;
}

const char *event_read(void) {
    char *event = NULL;
    size_t length = 0, size = 1 << 15;
    do {
        event = resize(event, (size *= 2) + 1);
        length += fread(event + length, 1, size - length, stdin);
    } while (length == size);
    event[length] = '\0';
    return event;
}

static const char *after_string(const char *at) {
    for (at++; *at != '"'; at++) at += *at == '\\';
    return at + 1;
}

/* The comma or brace that ends a member's value. */
static const char *after_value(const char *at) {
    for (int depth = 0; depth || (*at != ',' && *at != '}');) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at = *at == '"' ? after_string(at) : at + 1;
    }
    return at;
}

static const char *after_space(const char *at) { return at + strspn(at, " \t\r\n"); }

const char *json_member(const char *object, const char *key) {
    if (!object || *(object = after_space(object)) != '{') return NULL;
    const char *found = NULL;
    size_t length = strlen(key);
    for (const char *at = object; *at != '}' && *(at = after_space(at + 1)) == '"';) {
        const char *end = after_string(at), *value = after_space(after_space(end) + 1);
        /* Of a repeated key the last counts, as it does for the agent. */
        if ((size_t)(end - at) == length + 2 && !memcmp(at + 1, key, length)) found = value;
        at = after_value(value);
    }
    return found;
}

static unsigned long hex4(const char *at) { return strtoul((char[]){at[0], at[1], at[2], at[3], '\0'}, NULL, 16); }

static char *put_utf8(char *to, unsigned long point) {
    int more = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);
    *to++ = (char)("\x00\xc0\xe0\xf0"[more] | point >> 6 * more);
    while (more--) *to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return to;
}

const char *json_text(const char *value) {
    static const char escapes[] = "bfnrt\"\\/", meanings[] = "\b\f\n\r\t\"\\/";
    if (!value || *value != '"') return NULL;
    char *text = resize(NULL, (size_t)(after_string(value) - value)), *to = text;
    for (const char *at = value + 1; *at != '"'; at++) {
        if (*at != '\\') {
            *to++ = *at;
        } else if (*++at != 'u') {
            *to++ = meanings[strchr(escapes, *at) - escapes];
        } else {
            unsigned long point = hex4(at + 1);
            at += 4;
            /* hookcell leaves no surrogate without its pair. */
            if (point >> 10 == 0xd800 >> 10) {
                point = 0x10000 + ((point & 0x3ff) << 10) + (hex4(at + 3) & 0x3ff);
                at += 6;
            }
            to = put_utf8(to, point ? point : ' ');
        }
    }
    *to = '\0';
    return text;
}
