#include "shared/usage.h"

#include <stdio.h>
#include <string.h>

#include "shared/memory.h"
#include "shared/version.h"

enum { LINE_COLUMNS = 100, HELP_COLUMN = 28 };

static const sc_option standard_options[] = {
    {.name = "help", .help = "show this help"},
    {.name = "version", .help = "show the version"},
};

/* Returns option `i`, counting the program's options and then the standard ones, or NULL past the last. */
static const sc_option *option_at(const sc_program *program, size_t i) {
    if (i < program->option_count) return &program->options[i];
    i -= program->option_count;
    return i < SC_COUNT(standard_options) ? &standard_options[i] : NULL;
}

static bool takes_value(const sc_option *option) { return option->type != SC_OPTION_FLAG; }
static bool has_choices(const sc_option *option) { return takes_value(option) && strchr(option->argument, '|'); }

/* Prints text with some characters replaced: swaps holds pairs of a one-character string and its replacement. */
static void print_with(const char *text, const char *const *swaps) {
    for (; *text; text++) {
        const char *const *swap = swaps;
        while (*swap && **swap != *text) swap += 2;
        if (*swap)
            fputs(swap[1], stdout);
        else
            putchar(*text);
    }
}

static void print_wrapped(const char *text, int indent) {
    for (int column = indent; *text;) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_COLUMNS) column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n' && text[1]) column = printf("\n%*s", indent, "") - 1;
        if (*text) text++;
    }
    putchar('\n');
}

static void print_text(const sc_program *program) {
    printf("%s: %s\n\nUsage: %s %s\n\n", program->name, program->summary, program->name, program->usage);
    if (program->description) print_wrapped(program->description, 0);
    printf("\nOptions:\n");
    const sc_option *option;
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        int used = printf("  --%s %s", option->name, takes_value(option) ? option->argument : "");
        if (used >= HELP_COLUMN) {
            putchar('\n');
            used = 0;
        }
        printf("%*s", HELP_COLUMN - used, "");
        print_wrapped(option->help, HELP_COLUMN);
    }
    if (!program->examples) return;
    printf("\nExamples:\n");
    for (const char *line = program->examples; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
}

static void print_roff(const char *before, const char *text, const char *after) {
    printf("%s\\&", before);
    print_with(text, (const char *const[]){"\\", "\\e", "-", "\\-", "\n", "\n\\&", NULL});
    fputs(after, stdout);
}

static void print_man(const sc_program *program) {
    printf(".TH %s 1 \"\" \"scenecast %s\" \"User Commands\"\n", program->name, SC_VERSION);
    printf(".SH NAME\n%s \\- %s\n", program->name, program->summary);
    print_roff(".SH SYNOPSIS\n.B ", program->name, "\n");
    print_roff("", program->usage, "\n");
    if (program->description) print_roff(".SH DESCRIPTION\n", program->description, "\n");
    printf(".SH OPTIONS\n");
    const sc_option *option;
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        print_roff(".TP\n\\fB\\-\\-", option->name, "\\fR");
        if (takes_value(option)) print_roff(" \\fI", option->argument, "\\fR");
        print_roff("\n", option->help, "\n");
    }
    if (program->examples) print_roff(".SH EXAMPLES\n.nf\n", program->examples, "\n.fi\n");
    printf(".SH EXIT STATUS\n0 on success, 1 on failure, 2 on wrong usage.\n"
           ".SH SEE ALSO\nThe manual, which is installed under share/doc.\n");
}

static const char *const bars_to_spaces[] = {"|", " ", NULL};

static void print_bash(const sc_program *program) {
    printf("_%s() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices=\n    compopt +o default 2>/dev/null\n"
           "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n",
           program->name);
    const sc_option *option;
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        if (!takes_value(option)) continue;
        printf("    --%s) %s", option->name,
               option->type == SC_OPTION_PATH ? "compopt -o default 2>/dev/null" : "choices='");
        if (has_choices(option)) print_with(option->argument, bars_to_spaces);
        printf("%s ;;\n", option->type == SC_OPTION_PATH ? "" : "'");
    }
    printf("    *)\n        compopt -o default 2>/dev/null\n        [[ $word == -* ]] && choices='");
    for (size_t i = 0; (option = option_at(program, i)); i++) printf("%s--%s", i ? " " : "", option->name);
    printf(
        "' ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\ncomplete -F _%s %s\n",
        program->name, program->name);
}

static void print_zsh(const sc_program *program) {
    static const char *const quoted[] = {"'", "'\\''", "[", "\\[", "]", "\\]", ":", "\\:", "\n", " ", NULL};
    printf("#compdef %s\n_arguments \\\n", program->name);
    const sc_option *option;
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        printf("  '%s--%s%s[", option->type == SC_OPTION_LIST ? "*" : "", option->name, takes_value(option) ? "=" : "");
        print_with(option->help, quoted);
        printf("]%s%s", takes_value(option) ? ":value:" : "", option->type == SC_OPTION_PATH ? "_files" : "");
        if (has_choices(option)) {
            putchar('(');
            print_with(option->argument, bars_to_spaces);
            putchar(')');
        }
        printf("' \\\n");
    }
    printf("  '*:file:_files'\n");
}

bool sc_usage_print(const sc_program *program, const char *form) {
    static const struct {
        const char *name;
        void (*print)(const sc_program *program);
    } forms[] = {{"text", print_text}, {"man", print_man}, {"bash", print_bash}, {"zsh", print_zsh}};
    for (size_t i = 0; i < SC_COUNT(forms); i++) {
        if (strcmp(form, forms[i].name) != 0) continue;
        forms[i].print(program);
        return true;
    }
    return false;
}
