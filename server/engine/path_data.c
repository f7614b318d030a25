#include "server/engine/path_data.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "shared/text.h"

#define SPACES " \t\r\n\f"
#define DIGITS "0123456789"
#define COMMANDS "MLHVCSQTAZ"
enum { MAX_ARGUMENTS = 7, MAX_NUMBER_BYTES = 400, EXCERPT_BYTES = 20 };

/* Points here have y down, as the text does. */
typedef struct {
    const char *text, *at;
    sc_path *path;
    SC_ARRAY(uint8_t) verbs;
    sc_point pen, start; /* The current contour began at `start`. */
    sc_point handle;     /* S and T mirror this control point of the segment before. */
    char previous;       /* This is the previous command, in upper case. */
    bool out_of_range;
    sc_error *err;
} path_parser;

static bool fail_here(const path_parser *parser, const char *problem) {
    size_t line = 1;
    const char *line_start = parser->text;
    for (const char *at = parser->text; at < parser->at; at++)
        if (*at == '\n') line++, line_start = at + 1;
    int excerpt = 0;
    while (excerpt < EXCERPT_BYTES && isprint((unsigned char)parser->at[excerpt])) excerpt++;
    sc_error_set(parser->err, "%s", problem);
    if (excerpt) sc_error_set(parser->err, "%s, near \"%.*s\"", problem, excerpt, parser->at);
    size_t column = (size_t)(parser->at - line_start) + 1;
    if (line > 1) return sc_fail_within(parser->err, "at line %zu, character %zu", line, column);
    return sc_fail_within(parser->err, "at character %zu", column);
}

/* ---- Numbers. */

static void skip_spaces(path_parser *parser) { parser->at += strspn(parser->at, SPACES); }

static void skip_separator(path_parser *parser) {
    skip_spaces(parser);
    parser->at += *parser->at == ',';
    skip_spaces(parser);
}

/* Returns the length of the number at `text`, or 0. strtod alone would also take "inf", "nan" and hexadecimal. */
static size_t number_length(const char *text) {
    const char *at = text + (*text == '+' || *text == '-');
    size_t whole = strspn(at, DIGITS), fraction = at[whole] == '.' ? strspn(at + whole + 1, DIGITS) : 0;
    if (!whole && !fraction) return 0;
    at += whole + (at[whole] == '.') + fraction;
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (isdigit((unsigned char)*exponent)) at = exponent + strspn(exponent, DIGITS);
    }
    return (size_t)(at - text);
}

static bool read_number(path_parser *parser, double *number) {
    char copy[MAX_NUMBER_BYTES + 1];
    size_t length = number_length(parser->at);
    if (!length) return fail_here(parser, *parser->at ? "expected a number" : "expected a number, but the data ends");
    if (length > MAX_NUMBER_BYTES) return fail_here(parser, "a number has too many digits");
    memcpy(copy, parser->at, length);
    copy[length] = '\0';
    *number = strtod(copy, NULL);
    if (!(fabs(*number) <= 1e12)) return fail_here(parser, "a number is too large");
    parser->at += length;
    return true;
}

/* An arc's flags are single digits, which minifiers write with nothing between them. */
static bool read_flag(path_parser *parser, double *flag) {
    if (*parser->at != '0' && *parser->at != '1') return fail_here(parser, "expected an arc's flag, 0 or 1");
    *flag = *parser->at++ - '0';
    return true;
}

/* ---- Segments. */

static void add(path_parser *parser, sc_path_verb verb, const sc_point *points) {
    SC_PUSH(parser->verbs, (uint8_t)verb);
    for (unsigned i = 0; i < sc_verb_points(verb); i++) {
        parser->pen = points[i];
        parser->out_of_range |=
            !(fabs(points[i].x) <= SC_MAX_PATH_COORDINATE && fabs(points[i].y) <= SC_MAX_PATH_COORDINATE);
        sc_path_push(parser->path, (sc_point){points[i].x, 0 - points[i].y});
    }
}

static sc_point between(sc_point a, sc_point b, double t) {
    return (sc_point){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
}

static void add_quadratic(path_parser *parser, sc_point handle, sc_point to) {
    parser->handle = handle;
    add(parser, SC_PATH_CUBIC, (sc_point[]){between(parser->pen, handle, 2 / 3.0), between(to, handle, 2 / 3.0), to});
}

static void add_cubic(path_parser *parser, sc_point first, sc_point second, sc_point to) {
    parser->handle = second;
    add(parser, SC_PATH_CUBIC, (sc_point[]){first, second, to});
}

/* Adds an elliptical arc as cubics of at most 45 degrees, which stray by under 1/200,000 of the radius. The work is
 * done in the space where the ellipse is a unit circle and the middle of the chord is the origin. */
static void add_arc(path_parser *parser, const double arguments[5], sc_point to) {
    double rx = fabs(arguments[0]), ry = fabs(arguments[1]), tilt = arguments[2] * SC_RADIANS_PER_DEGREE;
    bool large = arguments[3] != 0, positive = arguments[4] != 0;
    sc_point middle = between(parser->pen, to, 0.5), half = {parser->pen.x - middle.x, parser->pen.y - middle.y};
    sc_point from = {(cos(tilt) * half.x + sin(tilt) * half.y) / rx, (cos(tilt) * half.y - sin(tilt) * half.x) / ry};
    double reach = hypot(from.x, from.y);
    if (half.x == 0 && half.y == 0) return;
    if (!(reach > 1e-12 && reach < 1e12)) {
        add(parser, SC_PATH_LINE, &to);
        return;
    }
    double growth = fmax(reach, 1); /* Radii that are too small to span the chord grow until they do. */
    rx *= growth, ry *= growth, from.x /= growth, from.y /= growth, reach /= growth;
    sc_affine to_path = {rx * cos(tilt), rx * sin(tilt), -ry * sin(tilt), ry * cos(tilt), middle.x, middle.y};
    double depth = sqrt(fmax(0, 1 - reach * reach)) / reach * (large == positive ? -1 : 1);
    sc_point centre = {depth * from.y, -depth * from.x};
    double sweep = large ? 2 * M_PI - 2 * asin(reach) : 2 * asin(reach),
           angle = atan2(from.y - centre.y, from.x - centre.x);
    int count = (int)fmax(1, ceil(sweep / M_PI_4 - 1e-9));
    double step = (positive ? sweep : -sweep) / count, k = 4 / 3.0 * tan(step / 4);
    for (int i = 1; i <= count; i++) {
        double a = angle + (i - 1) * step, b = a + step;
        sc_point first = {centre.x + cos(a) - k * sin(a), centre.y + sin(a) + k * cos(a)};
        sc_point second = {centre.x + cos(b) + k * sin(b), centre.y + sin(b) - k * cos(b)};
        sc_point end = i == count ? to : sc_affine_apply(to_path, (sc_point){centre.x + cos(b), centre.y + sin(b)});
        add_cubic(parser, sc_affine_apply(to_path, first), sc_affine_apply(to_path, second), end);
    }
}

/* Returns the previous segment's last handle mirrored in the pen if that segment was of the family, or else the pen. */
static sc_point mirrored_handle(const path_parser *parser, const char *family) {
    return strchr(family, parser->previous) ? between(parser->handle, parser->pen, 2) : parser->pen;
}

static void run_command(path_parser *parser, char command, bool relative, const double *n) {
    sc_point origin = relative ? parser->pen : (sc_point){0, 0}, p[3];
    for (size_t i = 0; i < 3; i++) p[i] = (sc_point){origin.x + n[2 * i], origin.y + n[2 * i + 1]};
    /* A segment after a close begins a new contour where the last one began. */
    if (parser->previous == 'Z' && command != 'M' && command != 'Z') add(parser, SC_PATH_MOVE, &parser->start);
    switch (command) {
    case 'M':
        add(parser, SC_PATH_MOVE, p);
        parser->start = p[0];
        break;
    case 'L': add(parser, SC_PATH_LINE, p); break;
    case 'H': add(parser, SC_PATH_LINE, &(sc_point){origin.x + n[0], parser->pen.y}); break;
    case 'V': add(parser, SC_PATH_LINE, &(sc_point){parser->pen.x, origin.y + n[0]}); break;
    case 'C': add_cubic(parser, p[0], p[1], p[2]); break;
    case 'S': add_cubic(parser, mirrored_handle(parser, "CS"), p[0], p[1]); break;
    case 'Q': add_quadratic(parser, p[0], p[1]); break;
    case 'T': add_quadratic(parser, mirrored_handle(parser, "QT"), p[0]); break;
    case 'A': add_arc(parser, n, (sc_point){origin.x + n[5], origin.y + n[6]}); break;
    default:
        if (parser->previous != 'Z') add(parser, SC_PATH_CLOSE, NULL);
        parser->pen = parser->start;
    }
    parser->previous = command;
}

/* ---- Commands. */

/* Reads one command's letter and every set of arguments that follows it. */
static bool read_command(path_parser *parser) {
    static const uint8_t argument_counts[] = {2, 2, 1, 1, 6, 4, 4, 2, MAX_ARGUMENTS, 0};
    char command = (char)toupper((unsigned char)*parser->at);
    const char *known = command ? strchr(COMMANDS, command) : NULL;
    if (!known) return fail_here(parser, "expected a command, which is one of M L H V C S Q T A Z in either case");
    if (!parser->previous && command != 'M') return fail_here(parser, "path data must begin with M or m");
    bool relative = *parser->at++ != command;
    size_t count = argument_counts[known - COMMANDS];
    do {
        double arguments[MAX_ARGUMENTS] = {0};
        const char *start = parser->at += strspn(parser->at, SPACES);
        for (size_t i = 0; i < count; i++, skip_separator(parser))
            if (!(command == 'A' && (i == 3 || i == 4) ? read_flag : read_number)(parser, &arguments[i])) return false;
        run_command(parser, command, relative, arguments);
        if (command == 'M') command = 'L'; /* Further pairs after a move are lines. */
        bool too_long = SC_MAX(parser->path->count, parser->verbs.count) > SC_MAX_PATH_POINTS;
        if (!too_long && !parser->out_of_range) continue;
        sc_error problem;
        sc_error_set(&problem, too_long ? "a path has at most %d points" : "a point is more than %d from the origin",
                     too_long ? SC_MAX_PATH_POINTS : SC_MAX_PATH_COORDINATE);
        parser->at = start;
        return fail_here(parser, problem.message);
    } while (count && number_length(parser->at));
    return true;
}

bool sc_path_parse(sc_path *path, const char *text, size_t size, sc_error *err) {
    if (size > SC_MAX_PATH_DATA_BYTES)
        return sc_fail(err, "its %zu bytes are more than the limit of %d", size, SC_MAX_PATH_DATA_BYTES);
    const char *end = text + size;
    text += sc_text_bom_size(text, size);
    path_parser parser = {.text = text, .at = text, .path = path, .err = err};
    bool good = true;
    for (skip_spaces(&parser); good && parser.at < end; skip_spaces(&parser)) good = read_command(&parser);
    path->verbs = parser.verbs.items;
    path->verb_count = (uint32_t)parser.verbs.count;
    return good;
}
