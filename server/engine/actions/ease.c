/* Eases. A part's option is its place in the table of curves, and its words are the rate, the period or the handles. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/plan.h"
#include "shared/text.h"

#define DEFAULT_PERIOD 0.3
#define MAX_HANDLE_Y 100.0
#define BACK_OVERSHOOT 1.70158

/* The curves are only asked about progress strictly between 0 and 1. */

#define MIRROR(name, of)                                                                                               \
    static double name(double p, double parameter) { return 1 - of(1 - p, parameter); }
#define JOIN(name, of)                                                                                                 \
    static double name(double p, double parameter) {                                                                   \
        return p < 0.5 ? of(2 * p, parameter) / 2 : 1 - of(2 - 2 * p, parameter) / 2;                                  \
    }
#define PLAIN(name, formula)                                                                                           \
    static double name(double p, double parameter) {                                                                   \
        (void)parameter;                                                                                               \
        return formula;                                                                                                \
    }

static double power(double p, double rate) { return pow(p, rate); }
static double root(double p, double rate) { return pow(p, 1 / rate); }
JOIN(power_in_out, power)

/* Returns the sine of up to a quarter turn either way, from its series, within 1e-15. The library's sine must take any
 * angle, and costs as much as all the rest of a step. */
static inline double quarter_sine(double quarters) {
    double x = M_PI_2 * quarters, x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    double low = (1 - x2 * (1 / 6.0)) + x4 * (1 / 120.0 - x2 * (1 / 5040.0));
    double middle = (1 / 362880.0 - x2 * (1 / 39916800.0)) + x4 * (1 / 6227020800.0 - x2 * (1 / 1307674368000.0));
    double high = 1 / 355687428096000.0 - x2 * (1 / 121645100408832000.0);
    return x * (low + x8 * (middle + x8 * high));
}
PLAIN(sine_in, 1 - quarter_sine(1 - p))
PLAIN(sine_out, quarter_sine(p))
PLAIN(sine_in_out, (1 + quarter_sine(2 * p - 1)) / 2)

PLAIN(exponential, exp2(10 * (p - 1)))
PLAIN(exponential_in, exp2(10 * (p - 1)) - 0.001)
MIRROR(exponential_out, exponential)
JOIN(exponential_in_out, exponential)

static double elastic_in(double p, double period) { return exp2(10 * (p - 1)) * cos(2 * M_PI * (p - 1) / period); }
MIRROR(elastic_out, elastic_in)
JOIN(elastic_in_out, elastic_in)

static double back(double p, double overshoot) { return p * p * ((overshoot + 1) * p - overshoot); }
PLAIN(back_in, back(p, BACK_OVERSHOOT))
PLAIN(further_back_in, back(p, BACK_OVERSHOOT * 1.525))
MIRROR(back_out, back_in)
JOIN(back_in_out, further_back_in)

static double bounce(double q) {
    if (q < 1) return q * q;
    if (q < 2) return (q - 1.5) * (q - 1.5) + 0.75;
    if (q < 2.5) return (q - 2.25) * (q - 2.25) + 0.9375;
    return (q - 2.625) * (q - 2.625) + 0.984375;
}
PLAIN(bounce_out, bounce(2.75 * p))
MIRROR(bounce_in, bounce_out)
JOIN(bounce_in_out, bounce_in)

#define FAMILY(name, formula) PLAIN(name##_in, formula) MIRROR(name##_out, name##_in) JOIN(name##_in_out, name##_in)
// clang-format off
FAMILY(quad, p * p)
FAMILY(cubic, p * p * p)
FAMILY(quart, p * p * p * p)
FAMILY(quint, p * p * p * p * p)
FAMILY(circ, 1 - sqrt(1 - p * p))
// clang-format on

/* The words of cubic_bezier are the two handles of a curve from (0, 0) to (1, 1), as in CSS. */
enum { X1, Y1, X2, Y2, HANDLE_WORDS };

static double bezier_axis(double first, double second, double t) {
    return t * (3 * (1 - t) * (first * (1 - t) + second * t) + t * t);
}

/* Finds where the curve's x is the progress, by Newton's method, and bisects whenever that leaves the bracket. */
static double cubic_bezier(double progress, const sc_word *handles) {
    double x1 = handles[X1].number, x2 = handles[X2].number, low = 0, high = 1, t = progress;
    for (int step = 0; step < 64; step++) {
        double error = bezier_axis(x1, x2, t) - progress;
        if (fabs(error) < 1e-13) break;
        *(error < 0 ? &low : &high) = t;
        t -= error / (3 * ((1 - t) * (1 - t) * x1 + 2 * (1 - t) * t * (x2 - x1) + t * t * (1 - x2)));
        if (!(t > low && t < high)) t = (low + high) / 2;
    }
    return bezier_axis(handles[Y1].number, handles[Y2].number, t);
}

/* The eases come in families of three: in, out and in_out. The last one, cubic_bezier, stands alone. */
enum { IN, OUT, IN_OUT, FORMS };

static const struct {
    const char *name;
    sc_ease_curve *curve;
    enum { NOTHING, RATE, PERIOD, HANDLES } takes;
    bool turns_back;
} eases[] = {
    {"in", power, RATE, false},
    {"out", root, RATE, false},
    {"in_out", power_in_out, RATE, false},
    {"sine_in", sine_in, NOTHING, false},
    {"sine_out", sine_out, NOTHING, false},
    {"sine_in_out", sine_in_out, NOTHING, false},
    {"exponential_in", exponential_in, NOTHING, true}, /* This curve dips just below 0. */
    {"exponential_out", exponential_out, NOTHING, false},
    {"exponential_in_out", exponential_in_out, NOTHING, false},
    {"elastic_in", elastic_in, PERIOD, true},
    {"elastic_out", elastic_out, PERIOD, true},
    {"elastic_in_out", elastic_in_out, PERIOD, true},
    {"back_in", back_in, NOTHING, true},
    {"back_out", back_out, NOTHING, true},
    {"back_in_out", back_in_out, NOTHING, true},
    {"bounce_in", bounce_in, NOTHING, true},
    {"bounce_out", bounce_out, NOTHING, true},
    {"bounce_in_out", bounce_in_out, NOTHING, true},
    {"quad_in", quad_in, NOTHING, false},
    {"quad_out", quad_out, NOTHING, false},
    {"quad_in_out", quad_in_out, NOTHING, false},
    {"cubic_in", cubic_in, NOTHING, false},
    {"cubic_out", cubic_out, NOTHING, false},
    {"cubic_in_out", cubic_in_out, NOTHING, false},
    {"quart_in", quart_in, NOTHING, false},
    {"quart_out", quart_out, NOTHING, false},
    {"quart_in_out", quart_in_out, NOTHING, false},
    {"quint_in", quint_in, NOTHING, false},
    {"quint_out", quint_out, NOTHING, false},
    {"quint_in_out", quint_in_out, NOTHING, false},
    {"circ_in", circ_in, NOTHING, false},
    {"circ_out", circ_out, NOTHING, false},
    {"circ_in_out", circ_in_out, NOTHING, false},
    {"cubic_bezier", NULL, HANDLES, true},
};

static bool read_name(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type != SC_VALUE_STRING)
        return sc_fail(err, "expected the name of an ease, such as 'sine_in_out', got %s", sc_value_describe(value));
    const char *names[SC_COUNT(eases)];
    for (size_t i = 0; i < SC_COUNT(eases); i++) names[i] = eases[i].name;
    int index = sc_text_index(value->text, names, SC_COUNT(eases));
    if (index < 0) sc_error_unknown(err, "ease", value->text, names, SC_COUNT(eases));
    sc_builder_part(builder)->option = (uint16_t)index;
    return index >= 0;
}

static bool read_handles(sc_builder *builder, const sc_value *value, sc_error *err) {
    static const char *const names[HANDLE_WORDS] = {"x1", "y1", "x2", "y2"};
    if (value->type != SC_VALUE_LIST || value->count != HANDLE_WORDS)
        return sc_fail(err, "'cubic_bezier' needs its handles {x1, y1, x2, y2}, such as {0.25, 0.1, 0.25, 1}");
    for (size_t i = 0; i < HANDLE_WORDS; i++) {
        bool is_x = i == X1 || i == X2;
        if (!sc_check_range(&value->items[i], is_x ? 0 : -MAX_HANDLE_Y, is_x ? 1 : MAX_HANDLE_Y, err))
            return sc_fail_within(err, "%s", names[i]);
        sc_builder_push_number(builder, value->items[i].number);
    }
    return true;
}

static bool read_parameter(sc_builder *builder, const sc_value *value, sc_error *err) {
    unsigned ease = sc_builder_part(builder)->option;
    bool given = value->type != SC_VALUE_NIL;
    if (eases[ease].takes == HANDLES) return read_handles(builder, value, err);
    if (eases[ease].takes == NOTHING) return !given || sc_fail(err, "'%s' takes no rate or period", eases[ease].name);
    if (!given && eases[ease].takes == PERIOD) return sc_builder_push_number(builder, DEFAULT_PERIOD);
    if (!given) return sc_fail(err, "'%s' needs a rate, such as 2", eases[ease].name);
    return sc_check_range(value, 1 / SC_MAX_RATE, SC_MAX_RATE, err) && sc_builder_push_number(builder, value->number);
}

static bool close_ease(sc_builder *builder, sc_error *err) {
    sc_part *part = sc_builder_part(builder);
    if (eases[part->option].turns_back) part->flags |= SC_PART_REWINDS;
    return sc_close_like_child(builder, err);
}

static void mirror_handles(sc_word *handles) {
    const double old[HANDLE_WORDS] = {handles[X1].number, handles[Y1].number, handles[X2].number, handles[Y2].number};
    for (size_t i = 0; i < HANDLE_WORDS; i++) handles[i].number = 1 - old[(i + X2) % HANDLE_WORDS];
}

static bool reverse_ease(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    unsigned form = part->option % FORMS;
    if (eases[part->option].takes == HANDLES)
        mirror_handles(sc_builder_words(builder));
    else if (form != IN_OUT && eases[part->option].takes == RATE)
        sc_builder_words(builder)->number = 1 / sc_builder_words(builder)->number;
    else if (form != IN_OUT)
        sc_builder_part(builder)->option = form == IN ? part->option + 1 : part->option - 1;
    return sc_reverse_child(builder, source, part, err);
}

static void seek_ease(sc_play *play, const sc_part *part, double time) {
    double duration = sc_play_duration(play, part);
    const sc_word *words = sc_play_words(play, part); /* A part without words points at word 0, which it ignores. */
    sc_ease_curve *curve = eases[part->option].curve;
    if (time > 0 && time < duration)
        time = duration * (curve ? curve(time / duration, words->number) : cubic_bezier(time / duration, words));
    else
        time = time > 0 ? duration : 0;
    sc_part_seek(play, part + 1, time);
}

static bool plan_ease(sc_plan *plan, const sc_part *part) {
    if (plan->ease || !eases[part->option].curve) return false;
    plan->ease = eases[part->option].curve;
    plan->ease_parameter = plan->words + part->words;
    plan->easing = true;
    bool planned = sc_plan_part(plan, part + 1);
    plan->easing = false;
    return planned;
}

const sc_action_kind sc_ease_kinds[] = {
    {.name = "ease",
     .parameters = {SC_CHILD, {"name", read_name}, {"rate or period", read_parameter}},
     .close = close_ease,
     .reverse = reverse_ease,
     .start = sc_start_child,
     .seek = seek_ease,
     .finish = sc_finish_child,
     .plan = plan_ease},
    {0},
};
