#include "shared/eviction.h"

#include <assert.h>
#include <string.h>
#include <uthash.h>
#include <utlist.h>

/* The members that come from one address. */
struct sc_eviction_group {
    sc_evictable *members; /* The oldest is first. */
    size_t size;
    sc_eviction_group *prev, *next; /* These link the groups of the same size. */
    UT_hash_handle hh;
    char address[];
};

static sc_eviction_group *find_group(const sc_eviction_pool *pool, const char *address) {
    sc_eviction_group *group;
    HASH_FIND_STR(pool->by_address, address, group);
    return group;
}

/* Moves a group to the list for its new size, and keeps the last list in by_size from being empty. */
static void set_size(sc_eviction_pool *pool, sc_eviction_group *group, size_t size) {
    if (group->size) DL_DELETE(pool->by_size.items[group->size - 1], group);
    group->size = size;
    if (size > pool->by_size.count) SC_PUSH(pool->by_size, NULL);
    if (size) DL_APPEND(pool->by_size.items[size - 1], group);
    if (!pool->by_size.items[pool->by_size.count - 1]) pool->by_size.count--;
}

void sc_eviction_add(sc_eviction_pool *pool, sc_evictable *member, const char *address, void *owner) {
    if (member->group) {
        DL_DELETE(member->group->members, member);
        DL_APPEND(member->group->members, member);
        return;
    }
    sc_eviction_group *group = find_group(pool, address);
    if (!group) {
        size_t length = strlen(address);
        group = sc_alloc(1, sizeof *group + length + 1);
        memcpy(group->address, address, length + 1);
        HASH_ADD_KEYPTR(hh, pool->by_address, group->address, length, group);
    }
    *member = (sc_evictable){.group = group, .owner = owner};
    DL_APPEND(group->members, member);
    set_size(pool, group, group->size + 1);
}

void sc_eviction_remove(sc_eviction_pool *pool, sc_evictable *member) {
    sc_eviction_group *group = member->group;
    if (!group) return;
    DL_DELETE(group->members, member);
    member->group = NULL;
    set_size(pool, group, group->size - 1);
    if (group->size) return;
    HASH_DEL(pool->by_address, group);
    free(group);
}

void *sc_eviction_choose(const sc_eviction_pool *pool) {
    return pool->by_size.count ? pool->by_size.items[pool->by_size.count - 1]->members->owner : NULL;
}

void *sc_eviction_oldest(const sc_eviction_pool *pool, const char *address) {
    const sc_eviction_group *group = find_group(pool, address);
    return group ? group->members->owner : NULL;
}

size_t sc_eviction_count(const sc_eviction_pool *pool, const char *address) {
    const sc_eviction_group *group = find_group(pool, address);
    return group ? group->size : 0;
}

void sc_eviction_finish(sc_eviction_pool *pool) {
    assert(!pool->by_address);
    free(pool->by_size.items);
    *pool = (sc_eviction_pool){0};
}
