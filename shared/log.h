/* Logs lines on stderr, from any thread. Control characters and broken UTF-8 are escaped, and later lines of one
 * message are indented, so untrusted text can neither forge an entry nor control a terminal. */
#pragma once

typedef enum { SC_LOG_INFO, SC_LOG_WARNING, SC_LOG_ERROR } sc_log_level;

void sc_log(sc_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define sc_log_info(...) sc_log(SC_LOG_INFO, __VA_ARGS__)
#define sc_log_warning(...) sc_log(SC_LOG_WARNING, __VA_ARGS__)
#define sc_log_error(...) sc_log(SC_LOG_ERROR, __VA_ARGS__)
