/* This file decides how a new particle looks and moves. */
#include "server/engine/particles/emitter.h"

#include "protocol/frame.h"

enum { DEFAULT_SIZE = 16 };
/* A rate of change is a whole number of steps, and at least this many, so it is within about 3% of what was asked. */
enum { LEAST_STEPS_LOG2 = 5 };
/* The predictor takes a first fix of this many steps or more as the whole velocity. */
enum { SHARP_STEPS = 4 };

typedef struct {
    sc_emitter *emitter;
    sc_particle *particle;
    sc_node_table *table;
    double hz;
} launch;

static double draw(const launch *l, sc_emitter_range which) {
    sc_range range = l->emitter->settings.ranges[which];
    return range.low == range.high ? range.low : sc_random_between(&l->emitter->random, range.low, range.high);
}

/* Draws from a range that may not be set. */
static double draw_or(const launch *l, sc_emitter_range which, double fallback) {
    return isnan(l->emitter->settings.ranges[which].low) ? fallback : draw(l, which);
}

/* ---- Ramps. */

static int32_t to_int(double units) { return (int32_t)sc_clamp(units, INT32_MIN / 2, INT32_MAX / 2); }

/* Returns the coarsest step that suits a rate of change. The default step is the cheapest, since it is not sent. */
static int shift_for(double units) { return (int)sc_clamp(logb(units) - LEAST_STEPS_LOG2, 0, SC_DEFAULT_SHIFT); }

static void set_start(const launch *l, sc_particle_ramp ramp, double value) {
    sc_channel channel = sc_ramp_channels[ramp];
    l->particle->start[ramp] = to_int(round(value * sc_channels[channel].units));
    sc_node_table_set(l->table, l->particle->slot, channel, l->particle->start[ramp] / sc_channels[channel].units);
}

static void set_motion(const launch *l, sc_particle_ramp ramp, int shift, double velocity_steps, bool moves) {
    l->particle->velocity[ramp] = to_int(ldexp(velocity_steps, shift));
    sc_node_table_hint_step(l->table, l->particle->slot, sc_ramp_channels[ramp], moves ? shift : SC_NO_STEP_HINT);
    l->emitter->moving_ramps |= (unsigned)moves << ramp;
}

/* The rate is rounded towards zero, so that a level or a size never passes its end. */
static void set_line(const launch *l, sc_particle_ramp ramp, double from, double to) {
    double velocity = (to - from) * sc_channels[sc_ramp_channels[ramp]].units / l->particle->life;
    int shift = shift_for(velocity);
    double steps = trunc(ldexp(velocity, -shift) * (1 + 1e-9));
    set_start(l, ramp, from);
    set_motion(l, ramp, shift, steps, steps != 0);
}

/* After n ticks the value is start + n * velocity + n (n + 1) / 2 * acceleration, as the predictor has it. */
static void set_parabola(const launch *l, sc_particle_ramp ramp, double from, double speed, double gravity) {
    double units = sc_channels[SC_X].units, acceleration = gravity * units / (l->hz * l->hz);
    double first = speed * units / l->hz + acceleration / 2; /* The particle moves this far in its first tick. */
    int shift = shift_for(fabs(acceleration) >= 0.5 ? acceleration : first);
    double acceleration_steps = round(ldexp(acceleration, -shift)), first_steps = round(ldexp(first, -shift));
    if (acceleration_steps != 0 && fabs(first_steps) < SHARP_STEPS) first_steps = copysign(SHARP_STEPS, first);
    l->particle->acceleration[ramp] = to_int(ldexp(acceleration_steps, shift));
    set_start(l, ramp, from);
    set_motion(l, ramp, shift, first_steps - acceleration_steps, first_steps != 0);
}

/* ---- Motion. */

sc_point sc_particle_fly(sc_particle_flight *f, double seconds) {
    if (f->orbits) {
        f->angle += f->angle_speed * seconds;
        f->radius += f->radius_speed * seconds;
        return (sc_point){f->centre.x + f->radius * cos(f->angle), f->centre.y + f->radius * sin(f->angle)};
    }
    double distance = sqrt(f->offset.x * f->offset.x + f->offset.y * f->offset.y);
    sc_point outward = distance > 0 ? (sc_point){f->offset.x / distance, f->offset.y / distance} : (sc_point){0, 0};
    f->velocity.x += (f->acceleration.x + outward.x * f->radial - outward.y * f->tangential) * seconds;
    f->velocity.y += (f->acceleration.y + outward.y * f->radial + outward.x * f->tangential) * seconds;
    f->offset.x += f->velocity.x * seconds;
    f->offset.y += f->velocity.y * seconds;
    return (sc_point){f->centre.x + f->offset.x, f->centre.y + f->offset.y};
}

/* `heading` is in radians, clockwise from the top. */
static void launch_motion(const launch *l, sc_point centre, double heading) {
    double speed = draw(l, SC_EMIT_SPEED);
    sc_particle_flight f = {.centre = centre, .orbits = l->emitter->settings.orbits};
    f.offset.x = draw(l, SC_EMIT_OFFSET_X);
    f.offset.y = draw(l, SC_EMIT_OFFSET_Y);
    f.velocity = (sc_point){speed * sin(heading), speed * cos(heading)};
    f.acceleration.x = draw(l, SC_EMIT_WIND);
    f.acceleration.y = draw(l, SC_EMIT_GRAVITY);
    f.radial = draw(l, SC_EMIT_RADIAL);
    f.tangential = draw(l, SC_EMIT_TANGENTIAL);
    if (f.orbits) {
        f.angle = -M_PI_2 - heading; /* As in cocos2d, an orbit starts opposite to the emitter's direction. */
        f.angle_speed = draw(l, SC_EMIT_ORBIT_SPEED) * SC_RADIANS_PER_DEGREE;
        f.radius = draw(l, SC_EMIT_RADIUS);
        f.radius_speed = (draw_or(l, SC_EMIT_END_RADIUS, f.radius) - f.radius) * l->hz / l->particle->life;
    }
    bool curved = f.orbits || f.radial != 0 || f.tangential != 0;
    sc_point from = sc_particle_fly(&f, 0);
    set_parabola(l, SC_PARTICLE_X, from.x, curved ? 0 : f.velocity.x, curved ? 0 : f.acceleration.x);
    set_parabola(l, SC_PARTICLE_Y, from.y, curved ? 0 : f.velocity.y, curved ? 0 : f.acceleration.y);
    if (!curved) return;
    l->particle->flight = sc_copy(&f, sizeof f);
    l->emitter->moving_ramps |= 1u << SC_PARTICLE_X | 1u << SC_PARTICLE_Y;
}

static void launch_rotation(const launch *l, double heading) {
    double spin = draw(l, SC_EMIT_SPIN), from = draw_or(l, SC_EMIT_ROTATION, 0);
    double turn = draw_or(l, SC_EMIT_END_ROTATION, from) - from + spin * l->particle->life / l->hz;
    if (l->emitter->settings.faces_motion) from = heading / SC_RADIANS_PER_DEGREE - 90;
    set_line(l, SC_PARTICLE_ROTATION, from, from + turn);
}

/* ---- Looks. */

sc_kind sc_particle_kind(const sc_emitter *emitter, const sc_node *node) {
    if (sc_node_table_content(sc_node_table_of(node), node->slot)) return SC_KIND_SPRITE;
    return emitter->settings.rectangles ? SC_KIND_RECT : SC_KIND_CIRCLE;
}

static double middle_of(sc_range range) { return (range.low + range.high) / 2; }

/* A particle's size is its box times its scale. The box is chosen so that the scale of a typical particle changes by
 * about 48 default steps in a tick, which one byte can say. */
static double box_side(const launch *l, double own_size) {
    const sc_range *ranges = l->emitter->settings.ranges;
    double from = isnan(ranges[SC_EMIT_SIZE].low) ? own_size : middle_of(ranges[SC_EMIT_SIZE]);
    double growth = fabs(middle_of(ranges[SC_EMIT_END_SIZE]) - from) / (middle_of(ranges[SC_EMIT_LIFE]) * l->hz);
    if (!(growth > 0)) return DEFAULT_SIZE;
    return sc_clamp(round(growth * sc_channels[SC_SCALE_X].units / (48 << SC_DEFAULT_SHIFT)), 2, 256);
}

static void launch_picture(const launch *l, sc_resource *content) {
    uint32_t slot = l->particle->slot, frame = 0;
    double own_size = DEFAULT_SIZE, aspect = 1;
    if (content) {
        frame = sc_random_below(&l->emitter->random, content->frame_list.count);
        const sc_picture *picture = &content->frame_list.pictures[frame];
        own_size = content->frame_list.boxes ? content->frame_list.boxes[frame].width : picture->whole_width;
        aspect = (double)picture->whole_height / SC_MAX(picture->whole_width, 1);
    }
    double side = box_side(l, own_size), from = fmax(draw_or(l, SC_EMIT_SIZE, own_size), 0);
    double to = fmax(draw_or(l, SC_EMIT_END_SIZE, from), 0);
    sc_node_table_set_content(l->table, slot, content);
    sc_node_table_set_frame(l->table, slot, (uint16_t)frame);
    sc_node_table_set(l->table, slot, SC_WIDTH, side);
    sc_node_table_set(l->table, slot, SC_HEIGHT, side * aspect);
    set_line(l, SC_PARTICLE_SCALE_X, from / side, to / side);
    set_line(l, SC_PARTICLE_SCALE_Y, from / side, to / side);
}

static double level_of(uint32_t color, unsigned part) { return color >> (24 - 8 * part) & 255; }

static void launch_color(const launch *l, const sc_node *node) {
    const sc_emitter_settings *s = &l->emitter->settings;
    uint32_t picked = s->color_count ? s->colors[sc_random_below(&l->emitter->random, s->color_count)] : 0;
    for (unsigned part = 0; part < 4; part++) {
        bool is_alpha = part == 3;
        double from = s->color_count
                          ? level_of(picked, part)
                          : draw_or(l, SC_EMIT_RGBA + part, sc_node_get(node, is_alpha ? SC_ALPHA : SC_RED + part));
        from = round(sc_clamp(from, 0, 255));
        double to = draw_or(l, SC_EMIT_END_RGBA + part, is_alpha && s->switches[SC_EMIT_FADE] ? 0 : from);
        /* "transparent" is black with no alpha, but fading to it should not darken a particle. */
        if (s->has_end_color) to = s->end_color || is_alpha ? level_of(s->end_color, part) : from;
        set_line(l, SC_PARTICLE_RED + part, from, sc_clamp(to, 0, 255));
    }
}

void sc_particle_launch(sc_engine *engine, sc_emitter *emitter, sc_particle *particle, unsigned period) {
    const sc_node *node = sc_engine_node(engine, emitter->id), *holder = sc_engine_node(engine, emitter->holder);
    const launch l = {emitter, particle, sc_node_table_of(node), engine->hz};
    particle->life = fmax(round(draw(&l, SC_EMIT_LIFE) * l.hz / period), 1) * period;
    /* A particle is born anywhere in the emitter's box, which usually has no size. */
    sc_point centre;
    centre.x = sc_random_between(&emitter->random, 0, sc_node_get(node, SC_WIDTH)) - sc_node_get(holder, SC_X);
    centre.y = sc_random_between(&emitter->random, 0, sc_node_get(node, SC_HEIGHT)) - sc_node_get(holder, SC_Y);
    double spread = draw(&l, SC_EMIT_SPREAD), angle = draw(&l, SC_EMIT_ANGLE);
    double heading = (angle + sc_random_between(&emitter->random, -spread, spread) / 2) * SC_RADIANS_PER_DEGREE;
    launch_motion(&l, centre, heading);
    launch_rotation(&l, heading);
    launch_picture(&l, sc_node_table_content(l.table, node->slot));
    launch_color(&l, node);
    sc_node_table_note(l.table, particle->slot, SC_CHANGE_SNAPPED);
}
