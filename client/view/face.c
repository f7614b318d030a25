#include "client/view/face.h"

#include <math.h>
#include <string.h>

#include "shared/memory.h"
#include "shared/text.h"

/* Glyphs are pen strokes on a grid. Each pair of digits is a point, and a space lifts the pen. Descenders reach row 0,
 * the baseline is row 2, small letters reach row 6 and capitals row 8. A slash ends the strokes and gives a width. */
static const char *const strokes[SC_FACE_GLYPHS] = {
    /* space to / */
    "/1", "0804 0202", "0807 2827", "1812 3832 0646 0444", "473818070615354443321203 2921",
    "0248 0818170708 3343423233", "4216172837360403122244", "0807", "19070311", "09171301", "2723 0644 0446",
    "2723 0545", "131201", "0535", "1212/2", "0238",
    /* 0 to 9 */
    "183847433212030718", "072822 0242", "07183847460242", "07183847463525 354443321203", "32380444",
    "480805354443321203", "38180703123243443505", "084812", "15060718384746351504031232434435", "12324347381807061545",
    /* : to @ */
    "1616 1212/2", "1616 131201", "370533", "0646 0444", "073503", "07183847462524 2222", "321203071838474424264644",
    /* A to Z */
    "022842 1434", "3505 02083847463544433202", "4738180703123243", "02082846442202", "48080242 0535", "480802 0535",
    "47381807031232434525", "0802 4842 0545", "0828 1812 0222", "3833221203", "0802 4804 1542", "080242", "0208244842",
    "02084248", "183847433212030718", "02083847463505", "183847433212030718 2441", "02083847463505 2542",
    "473818070615354443321203", "0848 2822", "080312324348", "082248", "0812263248", "0842 4802", "082548 2522",
    "08480242",
    /* [ to ` */
    "19090111", "0832", "09191101", "062846", "0141", "0817",
    /* a to z */
    "16364542 4414031242", "0802 063645433202", "361605031232", "4842 461605031242", "044445361605031232",
    "38281712 0636", "46413010 461605031242", "0802 06364542", "0602 0808", "161100 1818", "0802 3603 1432", "080312",
    "0206364542 2622", "0206364542", "163645433212030516", "0600 063645433202", "4640 461605031242", "0602 051626",
    "4616051434433202", "18132232 0636", "0603124246", "062246", "0612253246", "0642 4602", "0622 461000", "06460242",
    /* { to ~, and the box */
    "29181605141221", "0901", "09181625141201", "05163445", "0208484202",
    /* OWN_LETTERS: sharp s, both cases of ae and of oe, and an i with no dot */
    "020718283726 2645433222", "16263533 3414031222334262 3546566564 6434", "023868 383262 1464",
    "162635332212030516 3546566564343242 4262", "681807031262 3832 3565", "0602",
    /* MARKS, as on a small letter four wide */
    "1928", "3928", "182938", "08193849", "0848", "09183849", "2828", "1818 3838", "1829382718", "1829 3849", "192839",
    "222110", "423140", "0246"};

#define OWN_LETTERS "saAoOi"
#define MARKS "`'^~-u.:o=v,;/"
enum { BOX = 127 - ' ', FIRST_OWN_LETTER, FIRST_MARK = FIRST_OWN_LETTER + sizeof OWN_LETTERS - 1 };
_Static_assert(FIRST_MARK + sizeof MARKS - 1 == SC_FACE_GLYPHS, "every glyph has its strokes");

/* Two characters for each Latin letter: the one in ASCII that it is built on, and its mark or, as '*', one of its own.
 */
enum { FIRST_LATIN = 0xc0, LATIN_END = 0x180 };
static const char latin[] = "A`A'A^A~A:AoA*C,E`E'E^E:I`I'I^I:D/N~O`O'O^O~O:x O/U`U'U^U:Y'P s*"  /* U+00C0 */
                            "a`a'a^a~a:aoa*c,e`e'e^e:i`i'i^i:d/n~o`o'o^o~o:: o/u`u'u^u:y'p y:"  /* U+00E0 */
                            "A-a-AuauA;a;C'c'C^c^C.c.CvcvDvdvD/d/E-e-EueuE.e.E;e;EvevG^g^Gugu"  /* U+0100 */
                            "G.g.G,g,H^h^H/h/I~i~I-i-IuiuI;i;I.i*Y y J^j^K,k,k L'l'L,l,LvlvL."  /* U+0120 */
                            "l.L/l/N'n'N,n,Nvnvn'N n O-o-OuouO=o=O*o*R'r'R,r,RvrvS's'S^s^S,s,"  /* U+0140 */
                            "SvsvT,t,TvtvT/t/U~u~U-u-UuuuUouoU=u=U;u;W^w^Y^y^Y:Z'z'Z.z.Zvzvf "; /* U+0160 */

enum { STEP = 232, PEN = 92, GAP = 2, BASELINE_ROW = 2 }; /* STEP and PEN, a radius, are in glyph units */
#define LINE_SPACING 1.35
#define DESCENT 0.35

typedef struct {
    int glyph;
    char mark; /* one of MARKS, or 0 */
} letter;

static int index_in(const char *list, char member) { return (int)(strchr(list, member) - list); }

static letter letter_of(const char *character) {
    const unsigned char *bytes = (const unsigned char *)character;
    if (bytes[0] >= ' ' && bytes[0] < 127) return (letter){bytes[0] - ' ', 0};
    size_t size = sc_text_character_size(character, strnlen(character, 4));
    size_t code = size == 2 ? (bytes[0] & 0x1fu) << 6 | (bytes[1] & 0x3fu) : 0;
    if (code < FIRST_LATIN || code >= LATIN_END) return (letter){BOX, 0};
    char base = latin[2 * (code - FIRST_LATIN)], mark = latin[2 * (code - FIRST_LATIN) + 1];
    bool own = mark == '*' || (base == 'i' && mark != ';');
    return (letter){own ? FIRST_OWN_LETTER + index_in(OWN_LETTERS, base) : base - ' ',
                    strchr(MARKS, mark) ? mark : '\0'};
}

typedef struct {
    int width, top;
} extent;

static extent extent_of(int glyph) {
    extent e = {0, 0};
    const char *s = strokes[glyph];
    for (; *s && *s != '/'; s += *s == ' ' ? 1 : 2)
        if (*s != ' ') e = (extent){SC_MAX(e.width, s[0] - '0'), SC_MAX(e.top, s[1] - '0')};
    if (*s) e.width = s[1] - '0';
    return e;
}

/* In ems. */
static double advance_of(int glyph) { return (double)((extent_of(glyph).width + GAP) * STEP - PEN) / SC_GLYPH_EM; }

typedef SC_ARRAY(int16_t) path;

/* A line with round ends. All wind the same way, so that where they overlap they stay filled. */
static void add_stroke(path *out, const char *from, const char *to) {
    enum { CAP_POINTS = 7 };
    double heading = atan2(to[1] - from[1], to[0] - from[0]);
    for (int i = 0; i < 2 * CAP_POINTS; i++) {
        const char *end = i < CAP_POINTS ? to : from;
        double angle = heading - M_PI_2 + M_PI * (i < CAP_POINTS ? i : i - 1) / (CAP_POINTS - 1);
        SC_PUSH(*out, i ? SC_PATH_LINE : SC_PATH_MOVE);
        SC_PUSH(*out, (int16_t)lround((end[0] - '0') * STEP + PEN * (2 + cos(angle))));
        SC_PUSH(*out, (int16_t)lround((end[1] - '0' - BASELINE_ROW) * STEP + PEN * sin(angle)));
    }
    SC_PUSH(*out, SC_PATH_CLOSE);
}

static sc_resource *glyph_of(sc_face *face, int index) {
    if (face->glyphs[index]) return face->glyphs[index];
    path outline = {0};
    for (const char *s = strokes[index]; *s && *s != '/'; s += *s == ' ' ? 1 : 2)
        if (*s != ' ' && s[2] >= '0') add_stroke(&outline, s, s + 2);
    face->glyphs[index] = sc_resource_create(SC_RESOURCE_GLYPH);
    face->glyphs[index]->glyph = (sc_glyph){outline.items, (uint32_t)outline.count};
    return face->glyphs[index];
}

void sc_face_finish(sc_face *face) {
    for (size_t i = 0; i < SC_FACE_GLYPHS; i++) sc_resource_release(face->glyphs[i]);
}

static const char *next_character(const char *text) {
    size_t size = sc_text_character_size(text, strnlen(text, 4));
    return text + SC_MAX(size, 1);
}

typedef struct {
    const char *end;
    double width; /* in ems */
} line;

/* Breaks at the last space that fits, or inside a word that fits no line. */
static line measure_line(const char *start, double room) {
    line whole = {start, 0}, words = {NULL, 0};
    for (; *whole.end && *whole.end != '\n'; whole.end = next_character(whole.end)) {
        double advance = advance_of(letter_of(whole.end).glyph);
        if (*whole.end == ' ' && whole.end > start) words = whole;
        if (whole.width + advance > room && whole.end > start) return words.end ? words : whole;
        whole.width += advance;
    }
    return whole;
}

static const char *after_line(line l) { return l.end + (*l.end == ' ' || *l.end == '\n'); }

static void place_glyph(sc_face *face, sc_text *text, int glyph, double x_ems, double y_ems) {
    double units = text->size * SC_TEXT_UNITS;
    text->glyphs[text->count++] = (sc_placed_glyph){sc_resource_retain(glyph_of(face, glyph)), (int32_t)(x_ems * units),
                                                    (int32_t)(y_ems * units)};
}

static void place_letter(sc_face *face, sc_text *text, letter l, double x_ems, double y_ems) {
    enum { MARKED_WIDTH = 4, MARKED_TOP = 6 };
    place_glyph(face, text, l.glyph, x_ems, y_ems);
    if (!l.mark) return;
    extent e = extent_of(l.glyph);
    double step = (double)STEP / SC_GLYPH_EM, raised = strchr(",;/", l.mark) ? 0 : e.top - MARKED_TOP;
    if (l.mark == '/' && e.top > MARKED_TOP) raised = 1;
    place_glyph(face, text, FIRST_MARK + index_in(MARKS, l.mark), x_ems + (e.width - MARKED_WIDTH) * step / 2,
                y_ems + raised * step);
}

sc_resource *sc_face_set(sc_face *face, const char *text, double size, double max_width, bool centred) {
    double room = max_width / size, widest = 0, height = 0;
    for (const char *at = text; *at; height += LINE_SPACING) {
        line l = measure_line(at, room);
        widest = fmax(widest, l.width);
        at = after_line(l);
    }
    sc_resource *set = sc_resource_create(SC_RESOURCE_TEXT);
    set->text = (sc_text){sc_copy_text(text), size, sc_alloc(strlen(text) + 1, sizeof(sc_placed_glyph)), 0};
    set->width = widest * size;
    set->height = height * size;
    for (const char *at = text; *at;) {
        line l = measure_line(at, room);
        double x = centred ? (widest - l.width) / 2 : 0;
        height -= LINE_SPACING;
        for (; at < l.end; at = next_character(at)) {
            letter next = letter_of(at);
            place_letter(face, &set->text, next, x, height + DESCENT);
            x += advance_of(next.glyph);
        }
        at = after_line(l);
    }
    return set;
}
