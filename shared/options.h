/* Command lines. One table gives a program its parsing, --help, man page and shell completion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    SC_OPTION_FLAG,    /* bool */
    SC_OPTION_INTEGER, /* int64_t, from `min` to `max` */
    SC_OPTION_NUMBER,  /* double, from `min` to `max` */
    SC_OPTION_TEXT,    /* const char * */
    SC_OPTION_PATH,    /* const char *, completed as a file name */
    SC_OPTION_LIST,    /* sc_words: the option may be repeated */
} sc_option_type;

enum { SC_MAX_WORDS = 32 };

typedef struct {
    const char *items[SC_MAX_WORDS];
    size_t count;
} sc_words;

typedef struct {
    const char *name;     /* The name has no leading dashes. */
    const char *argument; /* --help shows this. The form "a|b|c" also limits the option to those values. */
    sc_option_type type;
    size_t
        offset; /* This is the offset of the option's field in the program's settings, which start with the defaults. */
    const char *help;
    double min, max;
} sc_option;

typedef struct {
    const char *name, *usage; /* "scenecast-bot", "URL [SCRIPT.lua]" */
    const char *summary;      /* The summary is one line in lower case, with no full stop. */
    const char *description;  /* The description is one or more paragraphs. */
    const char *examples;     /* The examples are commands, one on each line. */
    const sc_option *options;
    size_t option_count, min_operands, max_operands;
    bool takes_rest; /* Words after "--" are passed on, and are not operands. */
} sc_program;

typedef struct {
    sc_words operands;
    char **rest;
    int rest_count;
} sc_arguments;

enum { SC_EXIT_OK = 0, SC_EXIT_FAILURE = 1, SC_EXIT_USAGE = 2, SC_KEEP_GOING = -1 };

/* Returns SC_KEEP_GOING, or prints the help or an error and returns the status to exit with. */
int sc_options_parse(const sc_program *program, int argc, char **argv, void *settings, sc_arguments *arguments);
/* Reports a fault that the table cannot check, with a pointer to --help, and returns SC_EXIT_USAGE. */
int sc_options_refuse(const sc_program *program, const char *format, ...) __attribute__((format(printf, 2, 3)));
