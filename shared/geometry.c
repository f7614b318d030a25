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
