#include <string.h>

#include "client/core/url.h"
#include "tests/unit/unit.h"

TEST(test_every_form_of_address) {
    static const struct {
        const char *text, *host, *authority, *base;
        int port;
        bool tls;
    } cases[] = {
        {"localhost:7421", "localhost", "localhost:7421", "/", 7421, false},
        {"wall.local", "wall.local", "wall.local:7420", "/", 7420, false},
        {" HTTP://Example.com\r\n", "Example.com", "Example.com", "/", 80, false},
        {"https://example.com/a/b", "example.com", "example.com", "/a/b/", 443, true},
        {"ws://10.0.0.2:81/ws", "10.0.0.2", "10.0.0.2:81", "/", 81, false},
        {"wss://example.com:8443/show/ws?x=1", "example.com", "example.com:8443", "/show/", 8443, true},
        {"http://h/show/index.html#top", "h", "h", "/show/", 80, false},
        {"http://h/news", "h", "h", "/news/", 80, false},
        {"http://h/ws/", "h", "h", "/ws/", 80, false},
        {"http://h/caf\xc3\xa9 one\r\nX/", "h", "h", "/caf%C3%A9%20one%0D%0AX/", 80, false},
        {"[::1]:7000/x", "::1", "[::1]:7000", "/x/", 7000, false},
        {"https://[2001:db8::7]", "2001:db8::7", "[2001:db8::7]", "/", 443, true},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_url url;
        assert_true(sc_url_parse(&url, cases[i].text, NULL));
        assert_string_equal(url.host, cases[i].host);
        assert_string_equal(url.authority, cases[i].authority);
        assert_string_equal(url.base, cases[i].base);
        assert_int_equal(url.port, cases[i].port);
        assert_int_equal(url.tls, cases[i].tls);
        sc_url_finish(&url);
    }
}

TEST(test_the_query_becomes_params) {
    sc_url url;
    assert_true(sc_url_parse(&url, "h:1?screen=r1c1&name=Zo%C3%AB+K&flag&&pct=100%&a=1&a=b=%41#no=1", NULL));
    assert_int_equal(url.params.count, 5);
    assert_string_equal(sc_url_params_get(&url.params, "screen"), "r1c1");
    assert_string_equal(sc_url_params_get(&url.params, "name"), "Zo\xc3\xab K");
    assert_string_equal(sc_url_params_get(&url.params, "flag"), "");
    assert_string_equal(sc_url_params_get(&url.params, "pct"), "100%");
    assert_string_equal(sc_url_params_get(&url.params, "a"), "b=A");
    assert_null(sc_url_params_get(&url.params, "no"));
    sc_url_finish(&url);
}

TEST(test_a_wrong_url_names_its_fault) {
    static const char *const cases[][2] = {
        {"", "no host"},
        {"ftp://h/", "begins with 'ftp://'"},
        {"h:0", "port is '0'"},
        {"h:65536", "port is '65536'"},
        {"h:", "port is ''"},
        {"h:12x", "port is '12x'"},
        {"::1", "in brackets"},
        {"[::1", "no ']'"},
        {"[::1]x", "only ':PORT'"},
        {"[h]", "no IPv6"},
        {"http://me:secret@h/", "user name"},
        {"a b:1", "ASCII letters"},
        {"h:1?x=%ff", "'x' is not UTF-8"},
        {"h:1?x=%00", "'x' is not UTF-8"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_url url;
        sc_error err;
        assert_false(sc_url_parse(&url, cases[i][0], &err));
        if (!strstr(err.message, cases[i][1])) fail_msg("'%s' gave: %s", cases[i][0], err.message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_form_of_address),
        cmocka_unit_test(test_the_query_becomes_params),
        cmocka_unit_test(test_a_wrong_url_names_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
