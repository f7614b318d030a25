/* getopt_long is not used: it keeps its state in globals, and it accepts abbreviations, which a later option could
 * make ambiguous under somebody's start-up script. */
#include "shared/options.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "shared/error.h"
#include "shared/log.h"
#include "shared/memory.h"
#include "shared/text.h"
#include "shared/usage.h"
#include "shared/version.h"

int sc_options_refuse(const sc_program *program, const char *format, ...) {
    sc_error problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.message, sizeof problem.message, format, arguments);
    va_end(arguments);
    sc_log_error("%s", problem.message);
    sc_log_info("Usage: %s %s. See '%s --help'.", program->name, program->usage, program->name);
    return SC_EXIT_USAGE;
}

static bool is_choice(const char *choices, const char *word) {
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (length == strlen(word) && !strncmp(choices, word, length)) return true;
    }
    return false;
}

static bool store_number(const sc_option *option, const char *text, void *field, sc_error *err) {
    bool whole = option->type == SC_OPTION_INTEGER, bounded = option->min < option->max;
    char *end = NULL;
    errno = 0;
    int64_t integer = whole ? strtoll(text, &end, 10) : 0;
    double number = whole ? (double)integer : strtod(text, &end);
    if (end == text || *end || errno || !isfinite(number))
        return sc_fail(err, "--%s takes a %snumber, not '%s'", option->name, whole ? "whole " : "", text);
    if (bounded && (number < option->min || number > option->max))
        return sc_fail(err, "--%s takes %.15g to %.15g, not %s", option->name, option->min, option->max, text);
    if (whole)
        *(int64_t *)field = integer;
    else
        *(double *)field = number;
    return true;
}

static bool store_value(const sc_option *option, const char *text, void *settings, sc_error *err) {
    void *field = (char *)settings + option->offset;
    if (option->type == SC_OPTION_FLAG) {
        *(bool *)field = true;
        return !text || sc_fail(err, "--%s takes no value", option->name);
    }
    if (!text) return sc_fail(err, "--%s needs a value: %s", option->name, option->argument);
    if (strchr(option->argument, '|') && !is_choice(option->argument, text))
        return sc_fail(err, "--%s takes %s, not '%s'", option->name, option->argument, text);
    if (option->type == SC_OPTION_INTEGER || option->type == SC_OPTION_NUMBER)
        return store_number(option, text, field, err);
    if (option->type != SC_OPTION_LIST) {
        *(const char **)field = text;
        return true;
    }
    sc_words *words = field;
    if (words->count == SC_MAX_WORDS)
        return sc_fail(err, "--%s is given more than %d times", option->name, SC_MAX_WORDS);
    words->items[words->count++] = text;
    return true;
}

static const sc_option *find(const sc_program *program, const char *word, sc_error *err) {
    char *typed = sc_copy(word, strcspn(word, "="));
    const char *name = typed + strspn(typed, "-");
    const char **names = sc_alloc(program->option_count, sizeof *names);
    for (size_t i = 0; i < program->option_count; i++) names[i] = program->options[i].name;
    int index = name - typed == 2 ? sc_text_index(name, names, program->option_count) : -1;
    if (index < 0) {
        const char *nearest = sc_text_nearest(name, names, program->option_count);
        sc_error_set(err, "unknown option '%s'", typed);
        if (nearest) sc_error_set(err, "unknown option '%s'; did you mean '--%s'?", typed, nearest);
    }
    free(names);
    free(typed);
    return index < 0 ? NULL : &program->options[index];
}

/* Reads the option at argv[*at], and moves past its value. */
static bool read_option(const sc_program *program, int argc, char **argv, int *at, void *settings, sc_error *err) {
    const sc_option *option = find(program, argv[*at], err);
    if (!option) return false;
    const char *equals = strchr(argv[*at], '='), *value = equals ? equals + 1 : NULL;
    if (!value && option->type != SC_OPTION_FLAG && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        value = argv[++*at];
    return store_value(option, value, settings, err);
}

static bool print_help_or_version(const sc_program *program, const char *word) {
    if (!strcmp(word, "--version")) return printf("%s %s\n", program->name, SC_VERSION) > 0;
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) return sc_usage_print(program, "text");
    return !strncmp(word, "--help=", strlen("--help=")) && sc_usage_print(program, word + strlen("--help="));
}

int sc_options_parse(const sc_program *program, int argc, char **argv, void *settings, sc_arguments *arguments) {
    *arguments = (sc_arguments){.rest = argv + argc};
    sc_words *operands = &arguments->operands;
    bool only_operands = false;
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        sc_error err;
        if (only_operands || word[0] != '-' || !word[1]) {
            if (operands->count == SC_MIN(program->max_operands, (size_t)SC_MAX_WORDS))
                return sc_options_refuse(program, "unexpected argument '%s'", word);
            operands->items[operands->count++] = word;
        } else if (!strcmp(word, "--") && program->takes_rest) {
            arguments->rest = argv + at + 1;
            arguments->rest_count = argc - at - 1;
            break;
        } else if (!strcmp(word, "--")) {
            only_operands = true;
        } else if (print_help_or_version(program, word)) {
            return SC_EXIT_OK;
        } else if (!read_option(program, argc, argv, &at, settings, &err)) {
            return sc_options_refuse(program, "%s", err.message);
        }
    }
    if (operands->count >= program->min_operands) return SC_KEEP_GOING;
    return sc_options_refuse(program, "missing %.*s", (int)strcspn(program->usage, " "), program->usage);
}
