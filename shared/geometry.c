#include "shared/geometry.h"

#include <math.h>

bool sc_affine_unapply(sc_affine t, sc_point p, sc_point *out) {
    double determinant = t.a * t.d - t.b * t.c, x = p.x - t.tx, y = p.y - t.ty;
    if (determinant == 0) return false;
    *out = (sc_point){(t.d * x - t.c * y) / determinant, (t.a * y - t.b * x) / determinant};
    return isfinite(out->x) && isfinite(out->y);
}

sc_rect sc_affine_bounds(sc_affine t, sc_rect r) {
    sc_point centre = sc_affine_apply(t, (sc_point){r.x + r.width / 2, r.y + r.height / 2});
    double width = fabs(t.a * r.width) + fabs(t.c * r.height), height = fabs(t.b * r.width) + fabs(t.d * r.height);
    return (sc_rect){centre.x - width / 2, centre.y - height / 2, width, height};
}

sc_rect sc_rect_fit(double width, double height, double outer_width, double outer_height) {
    if (!(width > 0 && height > 0)) return (sc_rect){0, 0, outer_width, outer_height};
    double scale = fmin(outer_width / width, outer_height / height);
    return (sc_rect){(outer_width - width * scale) / 2, (outer_height - height * scale) / 2, width * scale,
                     height * scale};
}

bool sc_affine_invert(sc_affine t, sc_affine *inverse) {
    sc_point origin;
    if (!sc_affine_unapply(t, (sc_point){0, 0}, &origin)) return false;
    double determinant = t.a * t.d - t.b * t.c;
    *inverse =
        (sc_affine){t.d / determinant, -t.b / determinant, -t.c / determinant, t.a / determinant, origin.x, origin.y};
    return isfinite(inverse->a + inverse->b + inverse->c + inverse->d);
}

sc_rect sc_rect_union(sc_rect a, sc_rect b) {
    double x = fmin(a.x, b.x), y = fmin(a.y, b.y);
    return (sc_rect){x, y, fmax(a.x + a.width, b.x + b.width) - x, fmax(a.y + a.height, b.y + b.height) - y};
}

sc_rect sc_rect_intersect(sc_rect a, sc_rect b) {
    double x = fmax(a.x, b.x), y = fmax(a.y, b.y);
    return (sc_rect){x, y, fmin(a.x + a.width, b.x + b.width) - x, fmin(a.y + a.height, b.y + b.height) - y};
}

sc_rect sc_rect_round_out(sc_rect r) {
    return (sc_rect){floor(r.x), floor(r.y), ceil(r.x + r.width) - floor(r.x), ceil(r.y + r.height) - floor(r.y)};
}
