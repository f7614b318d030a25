#include "server/clients/features.h"

#include "server/clients/state.h"
#include "shared/log.h"

static void log_missing(sc_screen *screen, sc_feature_set missing) {
    sc_buffer *names = sc_buffer_create(0);
    for (size_t i = 0; i < SC_FEATURE_COUNT; i++)
        if (missing >> i & 1) sc_buffer_printf(names, "%s%s", names->size ? ", " : "", sc_feature_names[i]);
    sc_log_warning(
        "the viewer of screen '%s' lacks features that its stage uses (%.*s), so it shows stand-ins; upgrade it",
        screen->name, (int)names->size, (const char *)names->data);
    sc_buffer_release(names);
    screen->missed_features |= missing;
}

void sc_clients_check_features(sc_clients *clients) {
    const sc_engine *engine = clients->screen_table->engine;
    for (sc_client *client = clients->table.named; client; client = client->named_next) {
        const sc_client_connection *connection = client->connection;
        if ((engine->tick + client->id) % (uint64_t)engine->hz || !connection || connection->json ||
            client->hello_info->preview)
            continue;
        sc_screen *screen = sc_screen_table_screen(clients->screen_table, sc_client_screen(client));
        if (!screen) continue;
        sc_feature_set unlogged = SC_ALL_FEATURES & ~client->hello_info->features & ~screen->missed_features,
                       missing = 0;
        for (size_t layer = 0; unlogged && layer < SC_LAYER_COUNT; layer++)
            missing |= sc_stream_viewer_features(&connection->layers[layer], unlogged);
        if (missing) log_missing(screen, missing);
    }
}

sc_feature_set sc_client_missing_features(const sc_clients *clients, const sc_client *client) {
    const sc_screen *screen = sc_screen_table_screen(clients->screen_table, sc_client_screen(client));
    return screen && client->connection && !client->connection->json
               ? screen->missed_features & ~client->hello_info->features
               : 0;
}
