/* A string is plain text that is not drawn, such as what a screen reader says for a node. */
#pragma once

typedef struct {
    char *text;
} sc_string;
